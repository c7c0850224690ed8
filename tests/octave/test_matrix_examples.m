% The examples check their own results, and print a line for each method.

%!function output = run_example(command)
%!  folder = fullfile(fileparts(which('on_gpu')), '..', '..', '..', 'examples', 'octave');
%!  addpath(folder);
%!  output = evalc(command);
%!endfunction

%!test
%! last = merge(on_gpu(), 'CUDAKernel +\d', 'CUDAKernel is left out');
%! assert(regexp(run_example('kronecker_sum(17)'), ['host.*gpuArray.*', last]), 1);

%!assert(regexp(run_example('laplacian(9)'), 'host.*gpuArray.*to apply'), 1)
