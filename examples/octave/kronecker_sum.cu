// sum(sum(kron(a, b))), which is the sum of every product of an element of a with one of b.
// Each thread takes one element of a, and the share of b that its block's y picks.
__global__ void kronecker_sum(double *partial_sums, const double *a, int a_count, const double *b,
                              int b_count)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= a_count)
        return;
    double sum = 0;
    for (int j = blockIdx.y; j < b_count; j += gridDim.y)
        sum += a[i] * b[j];
    partial_sums[(size_t)blockIdx.y * a_count + i] = sum;
}
