"""The PyTorch operators: derivatives, transforms, tracers and compilers."""

import math
import sys
from fractions import Fraction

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
    "window norm": lambda x, w: ulpsum.norm(x, 1, window=2, min_count=1, where=tensor(SHOWN, x)),
}


@pytest.fixture
def place(device):
    if device == "gpu" and not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    return "cuda" if device == "gpu" else "cpu"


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


def test_gradients_that_are_sums_are_exact(place):
    hostile = torch.tensor([1e30, 1.0, -1e30], device=place)
    one, table = (
        torch.ones(1, device=place, requires_grad=True),
        torch.ones(2, device=place, requires_grad=True),
    )
    zeros = torch.zeros(3, dtype=torch.int64, device=place)
    for leaf, result in [
        (one, ulpsum.vecdot(one, torch.ones(3, 1, device=place))),
        (one, ulpsum.sum(torch.ones(3, 1, device=place), 1, weights=one)),
        (one, ulpsum.index_add(torch.zeros(3, device=place), torch.arange(3, device=place), one)),
        (one, ulpsum.cumsum(torch.cat([one, zeros[:2]]))),
        (table, ulpsum.torch.index_select(table, 0, zeros)),
    ]:
        assert torch.autograd.grad(result, leaf, hostile)[0][0] == 1


def test_gradients_at_awkward_values():
    def gradient(f, values, dtype=torch.float32):
        x = torch.tensor(values, dtype=dtype, requires_grad=True)
        return torch.autograd.grad(f(x).nansum(), x)[0].tolist()

    offset = [2.0**23, 2.0**23, 2.0**23 + 1]
    want = [float(2 * (Fraction(v) - sum(map(Fraction, offset)) / 3) / 3) for v in offset]
    assert gradient(ulpsum.var, offset) == pytest.approx(want, rel=1e-6)
    assert gradient(ulpsum.norm, [3e37, 4e37]) == pytest.approx([0.6, 0.8])
    assert gradient(ulpsum.norm, [0, 0]) == gradient(ulpsum.std, [2, 2]) == [0, 0]
    assert gradient(ulpsum.nanmean, [1, math.nan, 3], torch.bfloat16) == [0.5, 0, 0.5]
    assert gradient(lambda x: ulpsum.var(x, where=[True, False, True]), [1, math.inf, 3]) == [-1, 0, 1]
    assert gradient(lambda x: ulpsum.mean(x, weights=[1, 3]), [5, 6]) == [0.25, 0.75]
    assert gradient(lambda x: ulpsum.mean(x, by=[0, 2, 2]), [5, 6, 7]) == [1, 0.5, 0.5]


def test_a_sum_holds_on_to_neither_its_values_nor_its_result():
    x = torch.ones(3, requires_grad=True)
    doubled = 2 * x
    total = ulpsum.mean(doubled)
    doubled += 1
    total *= 3
    assert torch.autograd.grad(total, x)[0].tolist() == [2, 2, 2]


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
