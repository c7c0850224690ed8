"""Users' whole kernels. tests/c checks signatures and arguments with no GPU."""

import ctypes
import pickle
import re
import uuid
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fusemat as fm
from support import DTYPES, ROOT, assert_same, assert_values, count, pair

SAXPY = fm.RawKernel(
    """extern "C" __global__ void saxpy(float *y, const float *x, float a, int n) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) y[i] += a * x[i];
    }""",
    "saxpy",
)
PUT = "namespace ops { template <class T> __global__ void put(T *x, T value) { x[1] = value; } }"
TYPES = [
    *["bool", "signed char", "short", "int", "long long"],
    *["unsigned char", "unsigned short", "unsigned", "size_t"],
    *["float", "double", "float2", "double2"],
]
PTX = """
.version 7.0
.target sm_50
.address_size 64
.visible .entry _Z5storePfif(.param .u64 x, .param .u32 i, .param .f32 a)
{
    .reg .b64 %rd<4>;
    .reg .b32 %r<1>;
    .reg .f32 %f<1>;
    ld.param.u64 %rd0, [x];
    ld.param.u32 %r0, [i];
    ld.param.f32 %f0, [a];
    cvta.to.global.u64 %rd1, %rd0;
    mul.wide.s32 %rd2, %r0, 4;
    add.s64 %rd3, %rd1, %rd2;
    st.global.f32 [%rd3], %f0;
    ret;
}
"""


@pytest.mark.gpu
@pytest.mark.kernels
def test_a_launch_is_in_order_with_queued_work():
    host, x = pair(300, "int8")
    x = x.astype(fm.float32)
    y = x + 1
    before = y * 2
    SAXPY((3,), (128,), (y, x, 3, x.size))
    x *= 0
    after = y - 1
    assert_values(before, 2 * (host + 1.0))
    assert_values(after, 4.0 * host)


@pytest.mark.gpu
@pytest.mark.parametrize(("dtype", "name"), list(zip(DTYPES, TYPES, strict=True)))
def test_numbers_take_the_type_of_a_template(dtype, name):
    put = fm.RawKernel(PUT, f"ops::put<{name}>")
    kind = np.dtype(dtype).kind
    values = {"b": [True, 1, np.True_], "f": [2, 0.1, np.float16(3)], "c": [2, 0.1 - 3j]}.get(kind)
    for value in values or [np.iinfo(dtype).min, np.iinfo(dtype).max, np.int8(5)]:
        x = fm.zeros(3, dtype)
        put(1, 1, (x, value))
        assert_same(x, np.array([0, value, 0], dtype))


@pytest.mark.gpu
@pytest.mark.kernels
def test_grids_and_blocks_have_three_sides():
    source = """__global__ void places(int *x) {
        int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
        int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
        x[block * 30 + thread] = 100 * blockIdx.y + threadIdx.z;
    }"""
    x = fm.empty((4, 3, 2, 5, 2, 3), fm.int32)
    fm.RawKernel(source, "places")((2, 3, 4), (3, 2, 5), [x])
    indices = np.indices(x.shape)
    assert_values(x, 100 * indices[1] + indices[3])


@pytest.mark.gpu
@pytest.mark.kernels
def test_shared_memory_beyond_48_kib():
    source = """__global__ void far(int *x, int last) {
        extern __shared__ int room[];
        __shared__ int fixed[256];
        room[last - threadIdx.x] = fixed[threadIdx.x] = threadIdx.x;
        __syncthreads();
        x[threadIdx.x] = room[last - 31 + threadIdx.x] + fixed[31 - threadIdx.x];
    }"""
    far = fm.RawKernel(source, "far")
    for kib in [1, 48, 60, 2]:
        x = fm.empty(32, fm.int32)
        far(1, 32, (x, kib * 256 - 1), shared_mem=kib * 1024)
        assert_values(x, np.arange(62, -1, -2))


@pytest.mark.gpu
def test_structs_null_pointers_and_host_data():
    class Line(ctypes.Structure):
        _fields_ = (("count", ctypes.c_int), ("slope", ctypes.c_double))

    source = """struct Line { int count; double slope; };
        __global__ void k(double *y, const double *x, Line line) {
            *y = line.slope * (x ? x[line.count] : SPARE);
        }"""
    kernel = fm.RawKernel(source, "k", ["-DSPARE=7"])
    record = np.array([(1, 2.5)], np.dtype([("count", "i4"), ("slope", "f8")], align=True))
    y = fm.zeros(())
    for line in [Line(1, 2.5), record, record[0], record.tobytes()]:
        for x, expected in [(None, 17.5), ([1.0, 2.0], 5), (np.array([4.0, 0, 0])[::-2], 10)]:
            kernel(1, 1, (y, x, line))
            assert float(y) == expected


@pytest.mark.gpu
@pytest.mark.kernels
def test_ptx():
    x = fm.zeros(3, fm.float32)
    fm.RawKernel(PTX, "store")(1, 1, (x[2:], -1, 5))
    assert_values(x, [0, 5, 0])
    untyped = fm.RawKernel(PTX.replace(".param .f32", ".param .b32"), "store")
    untyped(1, 1, (x, np.int64(2), np.float32(7)))
    assert_values(x, [0, 5, 7])
    with pytest.raises(TypeError, match="argument 3"):
        untyped(1, 1, (x, 0, 7.0))


@pytest.mark.gpu
def test_bad_ptx_gives_the_log():
    with pytest.raises(RuntimeError, match="unheard"):
        fm.RawKernel(PTX.replace("ret;", "unheard;"), "store").compile()


@pytest.mark.gpu
def test_a_refused_launch_runs_nothing():
    y, x = fm.zeros(4, fm.float32), fm.ones(4, fm.float32)
    cases = [
        (TypeError, "takes 4 arguments, not 3", 1, 4, (y, x, 1)),
        (TypeError, "args must be a tuple", 1, 4, y),
        (TypeError, "argument 1 .* not to const", 1, 4, (np.zeros(4, "f"), x, 1, 4)),
        (TypeError, "argument 2: .*float32.*float64", 1, 4, (y, fm.ones(4), 1, 4)),
        (TypeError, "argument 2: a pointer", 1, 4, (y, 0, 1, 4)),
        (TypeError, "argument 3: .*an array", 1, 4, (y, x, x, 4)),
        (TypeError, "argument 3: .*complex", 1, 4, (y, x, 1j, 4)),
        (TypeError, "argument 3 .* a number", 1, 4, (y, x, np.ones(1, "i"), 4)),
        (TypeError, "argument 4: .*real", 1, 4, (y, x, 1, 4.0)),
        (TypeError, "argument 4 .* str", 1, 4, (y, x, 1, "4")),
        (OverflowError, "argument 4: .*int32", 1, 4, (y, x, 1, 2**31)),
        (OverflowError, "64 bits", 1, 4, (y, x, 1, 2**64)),
        (ValueError, "argument 2: .*on cpu", 1, 4, (y, x.to_device("cpu"), 1, 4)),
        (ValueError, "argument 2: .*contiguous", 1, 4, (y, x[::-1], 1, 4)),
        (ValueError, "argument 1: .*read-only", 1, 4, (fm.broadcast_to(y, (2, 4)), x, 1, 4)),
        (ValueError, "side x of the grid", 2**31, 4, (y, x, 1, 4)),
        (ValueError, "1 to 3 sides", (1, 1, 1, 1), 4, (y, x, 1, 4)),
        (ValueError, "2048 threads", 1, (64, 32), (y, x, 1, 4)),
        (ValueError, "shared memory", 1, 4, (y, x, 1, 4), 2**32),
        (TypeError, "integer", 1.0, 4, (y, x, 1, 4)),
    ]
    for error, message, *arguments in cases:
        with pytest.raises(error, match=f"^RawKernel.*{message}"):
            SAXPY(*arguments)
    SAXPY(0, 4, (y, x, 1, 4))
    assert_values(y, np.zeros(4))


@pytest.mark.gpu
def test_a_compile_error_has_the_log_and_spares_the_queue():
    x = fm.ones(3) + 1
    with pytest.raises(RuntimeError, match=r'\(2\): error: identifier "oops"'):
        fm.RawKernel("__global__ void k(double *x) {\n *x = oops; }", "k")(1, 1, (x,))
    assert_values(x, [2, 2, 2])


@pytest.mark.gpu
def test_a_kernel_compiles_once_and_may_be_dropped_at_once():
    source = f"// {uuid.uuid4()}\n{PUT}"
    x = fm.zeros(2)
    for value, compiles in [(1, 1), (2, 0)]:
        arguments = (1, 1, (x, value))
        kernel = fm.RawKernel(source, "ops::put<double>")
        assert count("compiles", kernel.compile)[0] == compiles
        with fm.explain() as report:
            kernel(*arguments)
        del kernel
        assert "ops::put<double>" in str(report)
        assert_values(x, [0, value])


@pytest.mark.gpu
def test_threads_share_a_kernel():
    put = fm.RawKernel(PUT, "ops::put<double>")

    def work(value):
        x = fm.ones(2) * 2
        put(1, 1, (x, value))
        return float(x.sum())

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(16))) == list(range(2, 18))


@pytest.mark.gpu
def test_the_documented_examples_run():
    snippets = re.findall(r"```python\n(.*?)```", (ROOT / "docs/kernels.md").read_text(), re.S)
    assert len(snippets) >= 2
    for snippet in snippets:
        exec(snippet, {})


def test_the_cpu_says_that_it_needs_a_gpu():
    x = fm.zeros(4, fm.float32, device="cpu")
    with pytest.raises(RuntimeError, match="needs a GPU, but the device is cpu"):
        SAXPY(1, 4, (x, x, 1, 4))
    with pytest.raises(RuntimeError, match="needs a GPU"):
        SAXPY.compile("cpu")


@pytest.mark.parametrize(
    "name", ["", "1k", "k()", "k, j", "k<1", "k>", "k<1>; int x", "k\n#error", 'k<"">', "k" * 5000]
)
def test_a_name_stays_a_name(name):
    with pytest.raises(ValueError, match="not the name of a function"):
        fm.RawKernel(PUT, name).compile()


def test_text_must_be_text():
    for error, *arguments in [
        (TypeError, PUT.encode(), "k"),
        (TypeError, PUT, None),
        (TypeError, PUT, "k", "-G"),
        (TypeError, PUT, "k", [1]),
        (ValueError, PUT + "\0", "k"),
        (ValueError, PUT, "k", ["-G"] * 2000),
    ]:
        with pytest.raises(error):
            fm.RawKernel(*arguments).compile()


def test_a_kernel_pickles(device):
    if device != "cpu":
        SAXPY.compile()
    assert repr(pickle.loads(pickle.dumps(SAXPY))) == "<fusemat.RawKernel saxpy>"
