"""Parameters, results and gradients may be torch tensors."""

import pytest

from udl_grader import check_gradient
from udl_grader.gradients import UndecidedReason

torch = pytest.importorskip("torch")
nn = torch.nn
torch.set_num_threads(1)


def create_model(*middle_layers):
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(4, 8), *middle_layers, nn.Linear(8, 3))
    inputs, targets = torch.randn(16, 4), torch.randn(16, 3)

    def compute_loss(parameters):
        outputs = torch.func.functional_call(model, parameters, (inputs,))
        return nn.functional.mse_loss(outputs, targets)

    compute_loss({}).backward()
    return model, compute_loss


@pytest.mark.parametrize("layers", [[nn.ReLU()], [nn.BatchNorm1d(8), nn.Tanh()]])
def test_float32_network(layers):
    model, compute_loss = create_model(*layers)
    at = dict(model.named_parameters())
    gradient = {name: parameter.grad for name, parameter in at.items()}
    assert check_gradient(compute_loss, gradient, at)
    gradient["0.weight"] *= 1.01
    report = check_gradient(compute_loss, gradient, at)
    assert [mismatch.path for mismatch in report.mismatches] == [("0.weight",)]


@pytest.mark.parametrize("load", [torch.Tensor.copy_, lambda p, value: setattr(p, "data", value)])
def test_function_that_loads_its_argument_leaves_the_model_unchanged(load):
    model, compute_loss = create_model(nn.ReLU())
    parameters = nn.ParameterList(model.parameters())
    originals = [parameter.detach().clone() for parameter in parameters]

    def load_and_compute_loss(values):
        with torch.no_grad():
            for parameter, value in zip(parameters, values, strict=True):
                load(parameter, value)
            return compute_loss({}).item()

    assert check_gradient(load_and_compute_loss, [p.grad for p in parameters], parameters)
    assert not check_gradient(load_and_compute_loss, [-p.grad for p in parameters], parameters)
    torch.testing.assert_close(list(parameters), originals, rtol=0, atol=0)


def test_dropout_is_undecided():
    model, compute_loss = create_model(nn.Dropout())
    at = dict(model.named_parameters())
    report = check_gradient(compute_loss, {name: p.grad for name, p in at.items()}, at)
    assert [item.reason for item in report.undecided] == [UndecidedReason.NOT_REPEATABLE]


@pytest.mark.parametrize("dtype", [torch.float64, torch.float32, torch.float16, torch.bfloat16])
def test_gradient_function_may_use_autograd(dtype):
    def compute_gradient(x):
        return torch.autograd.grad(x.sin().sum(), x)[0]

    x = torch.tensor([0.3, -1.0, 2.0], dtype=dtype, requires_grad=True)
    assert check_gradient(lambda x: x.sin().sum(), compute_gradient, x)
    assert check_gradient(torch.sin, compute_gradient, x, upstream=torch.ones_like(x))
    assert check_gradient(lambda x: x.sin().sum(), -compute_gradient(x), x).mismatches
