typedef float real;

__global__ void scale(real *__restrict__ y, const real *x, real factor, int count)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        y[i] = factor * x[i];
}
