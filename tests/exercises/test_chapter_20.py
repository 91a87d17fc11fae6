"""Tests of chapter 20 beyond `verify`: notebooks that train, and alternative correct answers."""

import pytest

from support import create_notebook, get_outcome
from udl_exercises.ch20 import attacks, depths, pruning
from udl_grader.checks.in_process import check_function


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def create_random_data_notebook(answer):
    return create_notebook(
        """
        import mnist1d
        data = mnist1d.fetch()
        def train_model(x, y):
            raise AssertionError("it trained")
        train_data_x, train_data_y = data["x"].T, data["y"]
        loss_true_labels = loss_randomized_data = train_model(train_data_x, train_data_y)
        x = train_data_x
        """,
        answer,
        "loss_permuted_labels = train_model(train_data_x_randomized, train_data_y_permuted)",
    )


@pytest.mark.parametrize(
    ("noise", "expected"),
    [
        ("np.random.normal(x.mean(1), x.std(1), (4000, 40)).T", "passed"),
        ("x.mean() + x.std() * np.random.uniform(-(3**0.5), 3**0.5, x.shape)", "passed"),
        ("np.random.randn(40, len(train_data_y))", "remarked"),
        ("np.random.default_rng().permutation(x, axis=1)", "examples_shuffled"),
        ("np.random.default_rng().permutation(x)", "positions_shuffled"),
        ("x + 0", "unattempted"),
    ],
)
def test_randomized_inputs_outcome(grade_exercise, noise, expected):
    graded = grade_exercise(
        "20.1/train_data_x_randomized",
        create_random_data_notebook(f"train_data_x_randomized = {noise}"),
    )
    assert get_outcome(graded) == expected


def test_labels_may_be_shuffled_in_place(grade_exercise):
    answer = "train_data_y_permuted = train_data_y + 0\nnp.random.shuffle(train_data_y_permuted)"
    assert (
        grade_exercise("20.1/train_data_y_permuted", create_random_data_notebook(answer)).status
        == "passed"
    )


def test_a_model_is_read_before_it_is_moved_to_a_gpu_and_trained(grade_exercise, torch):
    code = create_notebook(
        """
        from torch import nn
        model_1_layer = errors_one_layer = errors_three_layers = errors_four_layers = None
        hidden = [nn.Linear(40, 100), nn.ReLU(), nn.Linear(100, 100), nn.ReLU()]
        model_2_layer = nn.Sequential(*hidden, nn.Linear(100, 10))
        def train_model(model):
            model.fit()
        model_2_layer = model_2_layer.to("cuda:7")
        errors_two_layers = train_model(model_2_layer)
        """
    )
    assert grade_exercise("20.2/model_2_layer", code).status == "passed"


@pytest.mark.parametrize(
    ("width", "activation", "expected"),
    [(100, "ReLU", ("passed", 0)), (100, "Tanh", ("passed", 1)), (75, "ReLU", ("failed", 0))],
)
def test_the_widths_are_required_and_the_activation_is_advised(torch, width, activation, expected):
    def build_model():
        first, second, last = map(torch.nn.Linear, (40, width, width), (width, width, 10))
        activation_layer = getattr(torch.nn, activation)()
        return torch.nn.Sequential(first, activation_layer, second, activation_layer, last)

    verdict = check_function(depths.two_layer_network, build_model, 0)
    assert (verdict.status, len(verdict.trial.remarks)) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("w >= w.quantile(p)", "passed"),
        ("w.argsort().argsort() >= p * len(w)", "passed"),
        ("w.argsort().argsort() >= int(p * len(w))", "passed"),
        ("w >= w.quantile(p / 100)", "passed"),
        ("w.argsort().argsort() >= int(len(w) * p / 100)", "passed"),
        ("w.argsort().argsort() > int(len(w) * p / 100)", "failed"),
        ("w * (w > w.quantile(p))", "failed"),
        ("w > p * w.max()", "failed"),
        ("torch.ones_like(scores)", "unattempted"),
        ("scores > scores.quantile(p)", "failed"),
    ],
)
def test_mask_status(torch, body, expected):
    answer = eval(f"lambda w, p: {body}", {"torch": torch})
    assert check_function(pruning.masking, answer, 0).status == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("x + e * (2 * (g > 0) - 1)", "passed"),
        ("(x + e * g.sign()).clamp(-0.42, 2.82)", "passed"),
        ("x + 0.5 * g.sign()", "failed"),
        ("x + e * (g > 0)", "failed"),
    ],
)
def test_attack_status(torch, body, expected):
    assert check_function(attacks.attack, eval(f"lambda x, e, g: {body}"), 0).status == expected


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("np.sort(train_data_y)[::-1]", "labels_sorted"),
        ("train_data_y[np.argsort(train_data_y)]", "labels_sorted"),
        ("data['y'][np.random.permutation(4 * len(data['y_test']))]", "passed"),
    ],
)
def test_permuted_labels_outcome(grade_exercise, labels, expected):
    submission = create_random_data_notebook(f"train_data_y_permuted = {labels}")
    assert get_outcome(grade_exercise("20.1/train_data_y_permuted", submission)) == expected


def test_layer_sizes_may_be_read_from_the_data(grade_exercise, torch):
    code = create_notebook(
        """
        import mnist1d
        from torch import nn
        data = mnist1d.fetch()
        D_i, D_o = data["x"].shape[-1], len(np.unique(data["y"]))
        model_1_layer = errors_one_layer = errors_three_layers = errors_four_layers = None
        hidden = [nn.Linear(D_i, 100), nn.ReLU(), nn.Linear(100, 100), nn.ReLU()]
        model_2_layer = nn.Sequential(*hidden, nn.Linear(100, D_o))
        errors_two_layers = None
        """
    )
    assert get_outcome(grade_exercise("20.2/model_2_layer", code)) == "passed"


def test_third_hidden_layer_passes_with_remark(torch):
    verdict = check_function(depths.two_layer_network, depths.create_three_hidden_layers, 0)
    assert (verdict.status, len(verdict.trial.remarks)) == ("passed", 1)


def test_attack_may_clip_to_the_range_of_the_example_data(grade_exercise, torch):
    code = """
        example_data = download_images()
        def fgsm_attack(x, epsilon, dLdx):
            return (x + epsilon * dLdx.sign()).clamp(example_data.min(), example_data.max())
    """
    assert grade_exercise("20.4/fgsm_attack", code).status == "passed"
