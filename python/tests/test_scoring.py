import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import RIGHT, WRONG, generations, numbers_in, returning, sample

import bugsmith
from bugsmith import FailingTest, Result


def test_a_result_has_the_verdict_and_the_failing_test(scorer):
    failure = FailingTest(test="assert candidate([3, 4], 2) == 5", expected="5", actual="7", message="AssertionError")

    results = [Result(True, "pass", isolated=True), Result(False, "fail", failure, isolated=True)]
    assert scorer.score([RIGHT, WRONG]) == results


def test_what_a_program_does_is_never_an_exception(scorer):
    endings = ["return (", "return '\ud83d'", "import no_such_module", "raise KeyboardInterrupt", "exit()"]

    results = scorer.score(sample(f"\n    {ending}") for ending in endings)

    assert [result.verdict for result in results] == ["syntax_error", "syntax_error", "error", "error", "early_exit"]


def test_a_sample_may_have_any_other_field(scorer):
    [result] = scorer.score([{**RIGHT, "error": "none", "passed": False, "tensor": object()}])

    assert result.passed
    assert scorer.score([]) == []


def test_one_process_serves_every_call(scorer):
    [first] = generations()[0]
    scorer.score([RIGHT])
    scorer.score([WRONG])

    assert generations()[0] == {first}


def test_a_bad_sample_is_named_and_the_other_results_are_kept(scorer):
    with pytest.raises(bugsmith.SampleError, match=r'samples\[1\]: unknown instance_id "x" \(and 1 more\)') as raised:
        scorer.score([RIGHT, {"instance_id": "x"}, sample(None), WRONG])

    assert [result and result.verdict for result in raised.value.results] == ["pass", None, None, "fail"]
    assert scorer.score([RIGHT])[0].passed


@pytest.mark.parametrize("samples", [RIGHT, ["text"], [sample(b"bytes")]])
def test_what_is_no_list_of_samples_is_a_type_error(scorer, samples):
    with pytest.raises(TypeError, match="samples"):
        scorer.score(samples)


def test_a_batch_far_larger_than_the_pipes_comes_back_in_order(scorer):
    # There are more of them than the command reads ahead.
    numbers = list(range(100)) * 400

    assert numbers_in(scorer.score(map(returning, numbers))) == numbers
    assert scorer.score([sample(RIGHT["completion"] + " # " + "é" * 1_000_000)])[0].passed


def test_each_thread_gets_its_own_results(scorer):
    batches = [list(range(start, start + 5)) for start in range(0, 200, 5)]

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda batch: scorer.score(map(returning, batch)), batches))

    assert list(map(numbers_in, results)) == batches


def test_tests_are_counted_where_they_are_separate(dataset, write_problem):
    inputs = write_problem(canonical_solution="    return n", base_input=[[1]], plus_input=[[2], [3], [4]])
    with bugsmith.Scorer(inputs, count_tests=True) as scorer:
        [result] = scorer.score([{"task_id": "T/0", "completion": "    return min(n, 3)"}])
    assert (result.base_passed, result.tests_passed, result.tests_total) == (True, 3, 4)

    with bugsmith.Scorer(dataset, count_tests=True) as scorer:
        assert scorer.score([WRONG])[0].tests_passed is None


def test_a_wrong_path_or_option_is_refused_at_once(dataset, tmp_path):
    with pytest.raises(bugsmith.InputError, match="nowhere: No such file"):
        bugsmith.Scorer(tmp_path / "nowhere")
    with pytest.raises(bugsmith.InputError, match=r"--jobs <N>': 0 is not in 1..=1024$"):
        bugsmith.Scorer(dataset, jobs=0)
    assert generations() == []


def test_a_module_that_the_tests_lack_is_a_fault_of_the_machine(write_problem):
    test = "import no_such_module\ndef check(candidate):\n    assert candidate(1) == 1\n"
    with bugsmith.Scorer(write_problem(canonical_solution="    return n", test=test)) as scorer:
        with pytest.raises(bugsmith.MachineError, match="no_such_module"):
            scorer.score([{"task_id": "T/0", "completion": "    return +n"}])


def test_programs_can_import_the_callers_packages(scorer):
    assert scorer.score([sample("\n    import iniconfig" + RIGHT["completion"])])[0].passed


def test_the_commands_warnings_are_the_callers(dataset, tmp_path):
    shutil.copytree(dataset, tmp_path / "edited")
    with open(tmp_path / "edited/instances.jsonl", "a") as file:
        file.write("\n")

    with pytest.warns(UserWarning, match="has changed since it was built") as caught:
        bugsmith.Scorer(tmp_path / "edited").close()

    assert os.path.basename(caught[0].filename) == "test_scoring.py"
