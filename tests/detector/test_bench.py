from gnuradio.amr.bench import benchmark


def test_the_scanner_s_benchmark_names_all_ten_of_its_signals(tmp_path):
    cost, named = list(benchmark("scanner")(tmp_path, 0.05))[:2]
    assert cost.value > 0 and cost.baseline > 0
    assert named.value == named.baseline == 10
