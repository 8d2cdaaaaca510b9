//! Each way to a variance gives the same one.

use rocauc::{
    Error, Goal, Method, Options, Rate, Result, Roc, Study, Table, Warning, Weighting, WeightsAre,
};

const LABELS: [u8; 12] = [0, 1, 0, 0, 1, 1, 0, 1, 0, 0, 1, 0];
const SCORES: [f32; 12] = [1.0, 5.0, 2.0, 5.0, 7.0, 2.0, 3.0, 9.0, 8.0, 0.0, 4.0, 2.0];
const WEIGHTS: [f64; 12] = [1.0, 2.0, 3.0, 1.0, 1.0, 4.0, 2.0, 2.0, 1.0, 5.0, 1.0, 1.0];
const CLUSTERS: [i64; 12] = [7, 7, 7, -2, -2, 9, 9, 9, 1 << 40, 1 << 40, 3, 3];

#[test]
fn every_call_has_the_same_clustered_variance() -> Result<()> {
    let (sample_weight, cluster) = (Some((&WEIGHTS).into()), Some((&CLUSTERS).into()));
    let (options, weights_are) =
        (Options { sample_weight, ..Options::default() }, Some(WeightsAre::Sampling));
    let study = Study { weights_are, cluster, ..Study::default() };
    let alone = rocauc::interval(&LABELS, &SCORES, &options, &study)?.value;

    // A constant model has no variance of its own.
    let models = [(&SCORES).into(), (&[0; 12]).into()];
    let many = rocauc::compare_many(&LABELS, Table::Columns(&models), &options, &study)?.value;
    let groups = rocauc::group_intervals(&LABELS, &SCORES, &[0; 12], &options, &study)?.value;
    let errors = [
        rocauc::compare(&LABELS, &SCORES, &[0; 12], &options, &study)?.value.std_error,
        many.covariance[0].sqrt(),
        groups.mean_interval(Weighting::Uniform, 0.95)?.value.std_error,
    ];
    assert!(errors.iter().all(|error| (error - alone.std_error).abs() < 1e-14), "{errors:?}");
    Ok(())
}

#[test]
fn a_design_without_a_variance_is_named() -> Result<()> {
    let study = Study {
        strata: Some((&CLUSTERS).into()),
        cluster: Some((&[0; 12]).into()),
        ..Study::default()
    };
    let answer = rocauc::interval(&LABELS, &SCORES, &Options::default(), &study)?;
    assert!(answer.value.low.is_nan());
    assert_eq!(answer.warnings, [Warning::LonelyStratum { id: (-2).into() }]);
    let weighted = Options { sample_weight: Some((&WEIGHTS).into()), ..Options::default() };
    let refused = rocauc::interval(&LABELS, &SCORES, &weighted, &Study::default());
    assert!(matches!(refused, Err(Error::WeightsUnexplained)));
    Ok(())
}

#[test]
fn a_reading_is_bootstrapped_as_the_auc_is() -> Result<()> {
    let (roc, seed) = (Roc::new(&LABELS, &SCORES, &Options::default())?, Some(1));
    let of_auc =
        roc.interval(&Study { method: Method::Bootstrap, seed, ..Default::default() })?.value;
    let read = roc
        .bootstrap(
            |roc| Ok(roc.auc()),
            &Study { method: Method::Bootstrap, seed, ..Default::default() },
        )?
        .value;
    assert!(
        (read.low - of_auc.low).abs() < 0.05 && (read.std_error - of_auc.std_error).abs() < 0.02
    );
    Ok(())
}

#[test]
fn a_fixed_value_is_compared_as_a_constant_model_is() -> Result<()> {
    let delong = Study { method: Method::DeLong, ..Default::default() };
    let fixed =
        rocauc::compare_with_value(&LABELS, &SCORES, 0.5, &Options::default(), &delong)?.value;
    assert_eq!(
        fixed,
        rocauc::compare(&LABELS, &SCORES, &[0; 12], &Options::default(), &delong)?.value
    );
    let robust = rocauc::compare_with_value(
        &LABELS,
        &SCORES,
        0.5,
        &Default::default(),
        &Default::default(),
    )?
    .value;
    assert!(robust.statistic == fixed.statistic && robust.p_value > fixed.p_value);
    let logit = Study { method: Method::Logit, ..delong };
    assert!(rocauc::compare(&LABELS, &SCORES, &WEIGHTS, &Options::default(), &logit).is_err());
    Ok(())
}

#[test]
fn a_sample_of_groups_varies_as_their_aucs_do() -> Result<()> {
    let halves = [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1];
    let groups = rocauc::by_group(&LABELS, &SCORES, &halves, &Options::default())?;
    let mean = groups.mean_interval(Weighting::Uniform, 0.95)?.value;
    assert!((mean.std_error - (groups.auc[0] - groups.auc[1]).abs() / 2.0).abs() < 1e-15);
    Ok(())
}

#[test]
fn only_a_given_threshold_has_wilsons_interval() -> Result<()> {
    let roc = Roc::new(&LABELS, &SCORES, &Options::default())?;
    let chosen = roc.at(Goal::Tpr(0.5))?;
    let given = roc.at(Goal::Threshold(chosen.threshold))?;
    assert_eq!(chosen, given);
    assert!(chosen.interval(Rate::Tpr, &Study::default()).is_err());
    assert_eq!(given.interval(Rate::Tpr, &Study::default())?.value.estimate, chosen.tpr);
    let options = Options { sample_weight: Some((&WEIGHTS).into()), ..Options::default() };
    let weighted = Roc::new(&LABELS, &SCORES, &options)?.at(Goal::Threshold(4.into()))?;
    assert_eq!(weighted.interval(Rate::Tpr, &Study::default()), Err(Error::WeightsUnexplained));
    Ok(())
}

#[test]
fn a_call_refuses_what_it_cannot_honour() -> Result<()> {
    let roc = Roc::new(&LABELS, &SCORES, &Options::default())?;
    let clustered = Study { cluster: Some((&CLUSTERS).into()), ..Study::default() };
    assert!(roc.interval(&clustered).is_err());
    assert!(roc.bootstrap(|roc| Ok(roc.ks()), &clustered).is_err());
    assert!(rocauc::compare_unpaired(&roc, &roc, &clustered).is_err());
    let with_margin = Study { margin: 0.1, ..Study::default() };
    assert!(rocauc::interval(&LABELS, &SCORES, &Options::default(), &with_margin).is_err());
    assert!(rocauc::compare_unpaired(&roc, &roc, &with_margin)?.value.p_value < 1.0);
    Ok(())
}
