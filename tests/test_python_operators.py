"""The PyTorch operators: derivatives, transforms, tracers and compilers."""

import math
import sys

import numpy as np
import pytest
import ulpsum
from conftest import run

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")

KEYS = [2, 0, 2, 3, 0]  # group 1 is empty
SHOWN = [True, True, False, True]


def tensor(values, x):
    return torch.tensor(values, device=x.device)


# Each takes x of shape (5, 4) and w of shape (4,).
CALLS = {
    "sum": lambda x, w: ulpsum.sum(x),
    "sum of rows": lambda x, w: ulpsum.sum(x, dim=-1, keepdim=True, weights=w, where=tensor(SHOWN, x)),
    "mean": lambda x, w: ulpsum.mean(x, dim=(0,)),
    "weighted mean": lambda x, w: ulpsum.mean(x, weights=w.abs() + 1, where=tensor(SHOWN, x)),
    "weights along an axis": lambda x, w: ulpsum.mean(x.T, 0, weights=w.abs() + 1),
    "var": lambda x, w: ulpsum.var(x, dim=1, correction=1),
    "std": lambda x, w: ulpsum.std(x, where=tensor(SHOWN, x)),
    "nanvar": lambda x, w: ulpsum.nanvar(x.where(tensor(SHOWN, x), math.nan), 1),
    "norm": lambda x, w: ulpsum.norm(x, 0),
    "norm of a list": lambda x, w: ulpsum.norm([x, w]),
    "dot": lambda x, w: ulpsum.dot(x[0], w),
    "vecdot": lambda x, w: ulpsum.vecdot(w, x),
    "cumsum": lambda x, w: ulpsum.cumsum(x, dim=0),
    "flat cumsum": lambda x, w: ulpsum.cumsum(x),
    "sum by": lambda x, w: ulpsum.sum(x, by=tensor(KEYS, x), groups=4, weights=w),
    "mean by": lambda x, w: ulpsum.mean(x, by=tensor(KEYS, x), groups=4)[tensor([0, 2, 3], x)],
    "std by": lambda x, w: ulpsum.std(x, 1, by=tensor([1, 0, 0, 1], x), groups=2, ddof=1),
    "norm by": lambda x, w: ulpsum.norm(x, by=tensor(KEYS, x), groups=4),
    "index_add": lambda x, w: ulpsum.index_add(x[:4].clone(), tensor(KEYS, x), x * w),
    "index_add of a row": lambda x, w: ulpsum.index_add(x.clone(), tensor(KEYS, x), w),
    "complex": lambda x, w: torch.view_as_real(ulpsum.mean(torch.complex(x, x * w), 0)),
    "index_select": lambda x, w: ulpsum.torch.index_select(x, 0, tensor([[4, 0], [4, 4]], x)),
    "window mean": lambda x, w: ulpsum.mean(x, window=3, min_count=1, weights=w.abs() + 1),
    "window std": lambda x, w: ulpsum.std(x, window=3)[2:],
    "masked window var": lambda x, w: ulpsum.var(x, 1, window=2, min_count=1, where=tensor(SHOWN, x)),
    "window norm": lambda x, w: ulpsum.norm(x, 1, window=2, min_count=1, where=tensor(SHOWN, x)),
}


@pytest.fixture(params=CALLS)
def call(request, place):
    if "window" in request.param and place == "cuda":
        pytest.skip("windows are for the CPU")
    assert ulpsum.torch.index_select
    return CALLS[request.param]


def random(*shape, place="cpu", needs_gradient=False):
    values = torch.randn(shape, dtype=torch.float64, generator=torch.Generator().manual_seed(sum(shape)))
    return values.to(place).requires_grad_(needs_gradient)


def inputs(place, needs_gradient=False):
    return [random(*shape, place=place, needs_gradient=needs_gradient) for shape in ((5, 4), (4,))]


def test_first_and_second_derivatives_in_both_modes(call, place):
    x, w = inputs(place, True)
    assert torch.equal(call(x, w), call(*inputs(place)))
    assert torch.autograd.gradcheck(call, (x, w), check_forward_ad=True, check_batched_grad=True)
    assert torch.autograd.gradgradcheck(call, (x, w), check_fwd_over_rev=True, fast_mode=True)


def test_transforms_nest(call, place):
    x, w = inputs(place)
    want = torch.autograd.functional.hessian(lambda x: call(x, w).square().sum(), x)
    for outer in (torch.func.jacrev, torch.func.jacfwd):
        for inner in (torch.func.jacrev, torch.func.jacfwd):
            torch.testing.assert_close(outer(inner(lambda x: call(x, w).square().sum()))(x), want)


def test_vmap(call, place):
    xs, ws = random(5, 3, 4, place=place), random(3, 4, place=place)
    want = torch.stack([call(x, w) for x, w in zip(xs.unbind(1), ws, strict=True)])
    assert torch.equal(torch.vmap(call, (1, 0))(xs, ws), want)


def test_compile_and_export(call, place):
    class Module(torch.nn.Module):
        def forward(self, x, w):
            return call(x, w)

    torch.compiler.reset()
    given = inputs(place, True)
    want = call(*given)
    got = torch.compile(call, fullgraph=True, backend="aot_eager", dynamic=True)(*given)
    assert torch.equal(got, want)
    gradients = [torch.autograd.grad(y.sum(), given, materialize_grads=True) for y in (got, want)]
    torch.testing.assert_close(*gradients)
    exported = torch.export.export(Module(), tuple(torch.ones_like(a) for a in given))
    assert "torch.ops.ulpsum" in str(exported)
    assert torch.equal(exported.run_decompositions({}).module()(*given), want)


@pytest.mark.filterwarnings("ignore:The .grad attribute")
def test_opcheck_of_every_operator(place):
    assert ulpsum.torch.index_select
    x, w = inputs(place, True)
    keys, shown, f32 = tensor(KEYS, x), tensor(SHOWN, x), torch.float32
    samples = {
        "sum": [(x, [0], f32), (w, [1], x.dtype, x, shown), (x, [0], f32, None, None, True, 0, keys, 4)],
        "mean": [(x, [0, 1], f32, w)],
        "var": [(x, [1], f32, None, shown, False, 1)],
        "std": [(x, [-1], x.dtype)],
        "norm": [(x, [0], f32), (x.detach().T, [0], torch.bfloat16)],
        "cumsum": [(x, 1, f32)],
        "index_add": [(x, 0, keys, x.detach().flip(0).requires_grad_())],
        "index_select": [(x, 0, keys)],
        "repeat": [(x.detach()[:1].requires_grad_(), [0], [3])],
    }
    registered = {name for name in torch._C._dispatch_get_all_op_names() if name.startswith("ulpsum::")}
    assert registered == {f"ulpsum::{name}" for name in samples}
    for name, cases in samples.items():
        for arguments in cases:
            report = torch.library.opcheck(getattr(torch.ops.ulpsum, name).default, arguments)
            assert set(report.values()) == {"SUCCESS"}


def test_export_with_a_batch_of_any_length():
    class Module(torch.nn.Module):
        def forward(self, x, w):
            return ulpsum.vecdot(x, w).sum() + ulpsum.mean(x, 0, weights=x[:, 0], where=w > 0).nansum()

    shapes = ({0: torch.export.Dim("batch", min=2)}, None)
    exported = torch.export.export(Module(), tuple(inputs("cpu")), dynamic_shapes=shapes)
    assert exported.module()(random(9, 4), random(4)) == Module()(random(9, 4), random(4))


@pytest.mark.filterwarnings("ignore")
def test_linearize_autocast_and_numpy_in_compiled_code():
    x = torch.tensor([3.0, 4], requires_grad=True)
    assert torch.func.linearize(ulpsum.norm, x.detach())[1](torch.tensor([5.0, 0])) == 3
    with torch.autocast("cpu"):
        assert ulpsum.norm([x[:1].half(), x[1:].bfloat16()]) == 5
    hostile = np.array([1e100, 1, -1e100])
    compiled = torch.compile(
        lambda x: x * float(ulpsum.sum(hostile) + ulpsum.cumsum(hostile)[2]), backend="eager"
    )
    assert compiled(x).tolist() == [6, 8]


def test_each_sample_may_have_its_own_keys():
    table, ids = random(4, 2), torch.tensor([[0, 0, 3], [1, 2, 1]])
    gradient = torch.func.grad(lambda table, ids: ulpsum.sum(ulpsum.torch.index_select(table, 0, ids)))
    assert torch.vmap(gradient, (None, 0))(table, ids)[..., 0].tolist() == [[2, 0, 0, 1], [0, 2, 1, 0]]


def test_the_default_compiler_with_no_call_before_it():
    script = """
import ulpsum, torch
f = lambda x, keys: ulpsum.sum(x * 2) + ulpsum.sum(x, by=keys)
print(torch.compile(f, fullgraph=True)(torch.tensor([1e30, 1, -1e30]), torch.tensor([1, 1, 1])).tolist())
"""
    assert run(sys.executable, "-c", script, env={"PYTHONPATH": ":".join(sys.path)}).stdout == "[2.0, 3.0]\n"


@pytest.mark.filterwarnings("ignore")
def test_other_tracers_see_the_call():
    from torch.fx.experimental.proxy_tensor import make_fx

    def total(x):
        return ulpsum.sum(x)

    x = torch.ones(3)
    for traced in (
        make_fx(total)(x),
        make_fx(total, pre_dispatch=True)(x),
        make_fx(total, tracing_mode="symbolic")(x),
        torch.jit.trace(total, x) if hasattr(torch.jit, "trace") else total,
        torch.func.functionalize(total),
    ):
        assert traced(torch.tensor([1e30, 1, -1e30])) == 1
    assert ulpsum.var(torch.ones(2, 3, device="meta"), 1).shape == (2,)


def test_a_first_call_among_fake_tensors_leaves_no_trace():
    script = """
import torch, ulpsum
from torch._subclasses import FakeTensorMode
x = torch.ones(3)
with FakeTensorMode(allow_non_fake_inputs=True):
    print(type(ulpsum.sum(x)).__name__)
print(ulpsum.sum(x))
"""
    printed = run(sys.executable, "-c", script, env={"PYTHONPATH": ":".join(sys.path)}).stdout
    assert printed == "FakeTensor\ntensor(3.)\n"


def test_what_is_no_operator_says_so():
    x = torch.ones(3, requires_grad=True)
    for take in (ulpsum.Accumulator, lambda x: ulpsum.sum(x, method="kahan"), ulpsum.explain):
        with pytest.raises(ValueError, match="detach"):
            take(x)
        with pytest.raises(ValueError, match="outside"):
            torch.vmap(take)(torch.ones(2, 3))
    with pytest.raises(TypeError, match="not both"):
        ulpsum.sum(x, 0, dim=0)
    with pytest.raises(TypeError, match="unexpected keyword argument 'correction'"):
        ulpsum.mean(x, correction=1)


def test_a_cuda_graph_takes_the_backward_pass_too(place):
    if place == "cpu":
        pytest.skip("graphs are for the GPU")
    x, keys = random(5, 4, place=place, needs_gradient=True), torch.tensor(KEYS, device=place)

    def gradient():
        return torch.autograd.grad(ulpsum.norm([ulpsum.sum(x, by=keys, groups=4), x]), x)[0]

    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        captured = gradient()
    x.detach().add_(1)
    graph.replay()
    assert torch.equal(captured, gradient())


def test_importing_ulpsum_imports_no_other_library():
    script = "import sys, ulpsum; print({'numpy', 'torch', 'dask', 'xarray', 'pandas'} & set(sys.modules))"
    assert run(sys.executable, "-c", script, env={"PYTHONPATH": ":".join(sys.path)}).stdout == "set()\n"
