from benchmarks.experiments import false_alarms


def test_experiments_with_no_effect_are_seldom_called_significant():
    alarms = false_alarms(seed=0, count=1500, users=2000, share=0.2)
    assert alarms.pop("sample ratio") <= 0.005
    assert all(0.02 <= rate <= 0.06 for rate in alarms.values())
