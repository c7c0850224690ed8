% parallel.gpu.CUDAKernel. The CPU runs only what comes before a compile.

%!function path = fixture(name)
%!  path = fullfile(fileparts(fileparts(which('on_gpu'))), 'kernels', name);
%!endfunction

%!function k = scale_kernel(declaration)
%!  if nargin == 0, declaration = 'float *, const float *, float, int'; end
%!  k = parallel.gpu.CUDAKernel(fixture('scale.ptx'), declaration, 'scale');
%!endfunction

%!function assert_scales(k)
%!  [k.ThreadBlockSize, k.GridSize] = deal(4, 2);
%!  assert_same(feval(k, zeros(2, 3), gpuArray(single(1:6)), 2, 5), single([2, 6, 10; 4, 8, 0]));
%!endfunction

%!function assert_echoes(k)
%!  large = intmax('int64') - 1;
%!  [reals, integer] = feval(k, zeros(1, 10), 0, 7, -2.5, gpuArray(65535), large, int8(3), ...
%!                           single(4 + 5i), 6, gpuArray(8 + 9i));
%!  assert_same(reals, [1, -3, 65535, 3, 4, 5, 6, 0, 8, 9]);
%!  assert_same(integer, large);
%!endfunction

%!function path = saved(folder, name, text)
%!  path = fullfile(folder, name);
%!  file = fopen(path, 'w');
%!  fwrite(file, text);
%!  fclose(file);
%!endfunction

%!function [folder, remover] = awkward_folder()
%!  folder = [tempname(), ' it''s "a", folder'];
%!  mkdir(folder);
%!  confirm_recursive_rmdir(false);
%!  remover = onCleanup(@() rmdir(folder, 's'));
%!endfunction

%!function text = as_on_windows(text)
%!  text = [char([239, 187, 191]), '// caf', char([233, 13, 10]), strrep(text, "\n", "\r\n")];
%!endfunction

%!testif ; ~on_gpu()
%! fail('scale_kernel()', 'needs an NVIDIA GPU');
%! fail('scale_kernel(fixture("kernels.cu"))', 'needs an NVIDIA GPU');
%! fail('parallel.gpu.CUDAKernel(fixture("scale.cuh"))', 'needs an NVIDIA GPU');

%!error <expected \(ptx> parallel.gpu.CUDAKernel()
%!error <expected \(ptx> parallel.gpu.CUDAKernel(fixture('scale.ptx'), 1)
%!error <cannot read 'absent.ptx'> parallel.gpu.CUDAKernel('absent.ptx', 'int')
%!error <cannot read 'absent.cu'> scale_kernel('absent.cu')
%!error <needs its .cu file> parallel.gpu.CUDAKernel(fixture('scale.ptx'))
%!error <is not PTX> parallel.gpu.CUDAKernel(fixture('kernels.cu'), 'int', 'echo')
%!error <one of echo, number_threads, reverse$> parallel.gpu.CUDAKernel(fixture('kernels.cu'))
%!error <kernels named like 'scal'> parallel.gpu.CUDAKernel(fixture('scale.ptx'), '', 'scal')
%!error <no kernel named like 'add'> parallel.gpu.CUDAKernel(fixture('scale.ptx'), '', 'add')
%!error <list of types> scale_kernel('int) {} void other(')

%!test
%! [folder, remover] = awkward_folder();
%! wide = saved(folder, 'wide.cu', unicode2native('__global__ void f() {}', 'UTF-16LE'));
%! fail('parallel.gpu.CUDAKernel(wide)', 'UTF-16');
%! fail('parallel.gpu.CUDAKernel(saved(folder, "empty.cu", ""))', 'has no kernel');
%! text = as_on_windows(fileread(fixture('scale.ptx')));
%! for form = {text, strrep(text, "\n", '')}
%!   ptx = saved(folder, 'scale.ptx', form{1});
%!   fail('parallel.gpu.CUDAKernel(ptx, "int")', 'one of _Z13scale_nothingv, _Z5scalePfPKffi');
%! end

%!testif ; on_gpu()
%! k = scale_kernel();
%! assert(k.ArgumentTypes, {'inout single vector', 'in single vector', 'in single scalar', ...
%!                          'in int32 scalar'});
%! assert({k.EntryPoint, k.NumRHSArguments, k.MaxNumLHSArguments, k.MaxThreadsPerBlock}, ...
%!        {'_Z5scalePfPKffi', 4, 1, 1024});
%! assert({k.ThreadBlockSize, k.GridSize, k.SharedMemorySize}, {[1, 1, 1], [1, 1, 1], 0});
%! assert(existsOnGPU(k));
%! assert(any(strfind(evalc('disp(k)'), 'GridSize [1 1 1]')));
%! assert_scales(k);
%! assert_scales(scale_kernel(fixture('kernels.cu')));
%! assert_scales(parallel.gpu.CUDAKernel(fixture('scale.cuh')));
%! prototype = 'real32_T y[], float const *x, float a, int32_t n';
%! assert_scales(parallel.gpu.CUDAKernel(fileread(fixture('scale.ptx')), prototype, 'PKf'));
%! feval(parallel.gpu.CUDAKernel(fixture('scale.ptx'), '', 'nothing'));

%!testif ; on_gpu()
%! % Inputs stay as they were, and a view or a queued result is passed in column-major order.
%! k = scale_kernel();
%! k.ThreadBlockSize = 6;
%! host = single([1, 2, 3; 4, 5, 6]);
%! x = gpuArray(host);
%! assert_same(feval(k, x, x, 2, 6) + x, 3 * host);
%! assert_same(x, host);
%! assert_same(feval(k, x.', (x + 1).', 2, 6), 2 * (host + 1).');
%! assert_same(feval(k, [], [], 2, 0), single([]));

%!testif ; on_gpu()
%! k = parallel.gpu.CUDAKernel(fixture('kernels.cu'), 'ops::reverse');
%! assert(k.MaxThreadsPerBlock, 128);
%! [k.ThreadBlockSize, k.SharedMemorySize] = deal(70, 280);
%! [reversed, count] = feval(k, zeros(1, 70), 1, 1:70);
%! assert_same(reversed, int32(70:-1:1));
%! assert_same(count, single(71));
%! k = parallel.gpu.CUDAKernel(fixture('kernels.cu'), 'number_threads');
%! [k.ThreadBlockSize, k.GridSize] = deal([2, 3, 4], [3, 1, 2]);
%! assert_same(feval(k, zeros(1, 144)), int32(1:144));
%! assert_echoes(parallel.gpu.CUDAKernel(fixture('kernels.cu'), 'echo'));

%!testif ; on_gpu() && ~isempty(file_in_path(getenv('PATH'), 'nvcc'))
%! ptx = [tempname(), '.ptx'];
%! remover = onCleanup(@() unlink(ptx));
%! assert(system(sprintf('nvcc -ptx -o "%s" "%s"', ptx, fixture('kernels.cu'))), 0);
%! assert_echoes(parallel.gpu.CUDAKernel(ptx, fixture('kernels.cu'), 'echo'));
%! assert(parallel.gpu.CUDAKernel(ptx, fixture('kernels.cu'), 'reverse').MaxNumLHSArguments, 2);

%!testif ; on_gpu()
%! [folder, remover] = awkward_folder();
%! windows = @(name, text) saved(folder, name, as_on_windows(text));
%! header = fileread(fixture('scale.cuh'));
%! saved(folder, 'beside.cuh', as_on_windows(header)(4:end));
%! cu = windows('scale.cu', "#include <math.h>\n#include <stdio.h>\n#include \"beside.cuh\"\n");
%! assert_scales(parallel.gpu.CUDAKernel(cu, 'scale'));
%! ptx = windows('scale.ptx', fileread(fixture('scale.ptx')));
%! assert_scales(parallel.gpu.CUDAKernel(ptx, cu, 'scale'));
%! windows('beside.cuh', header);
%! try, parallel.gpu.CUDAKernel(cu, 'scale'); end  % fail's regexp cannot read the log's Latin-1
%! assert(any(strfind(lasterr(), 'without a byte order mark')));
%! host_code = "#include <iostream>\nint main() {}\n";
%! assert_scales(scale_kernel(windows('host.cu', [host_code, strrep(header, 'real', 'float')])));
%! fail('scale_kernel(windows("typedef.cu", [host_code, header]))', 'give a prototype');
%! fail('parallel.gpu.CUDAKernel(windows("wrong.cu", "__global__ void f() { g(); }"))', ...
%!      'wrong.cu: .*\(2\).*"g" is undefined');

%!testif ; on_gpu()
%! fail('scale_kernel("float *, const float *, float")', 'has 4 parameters, but 3');
%! fail('scale_kernel("float *, const float *, int, int")', 'parameter 3 is declared');
%! fail('scale_kernel("float *, const float *, float, int *")', 'parameter 4 is declared');
%! fail('scale_kernel("float *, const float *, float, short2")', 'parameter 4 must be');
%! fail('scale_kernel("flaot *")', 'flaot');
%! k = scale_kernel();
%! x = gpuArray(single(1));
%! fail('feval(k, x, x, 1)', 'takes 4 arguments, not 3');
%! fail('[a, b] = feval(k, x, x, 1, 1)', 'at most 1 result');
%! fail('feval(k, gpuArray(1), x, 1, 1)', 'argument 1 must be a gpuArray of single, not of double');
%! fail('feval(k, x, 1i, 1, 1)', 'argument 2 must be real');
%! fail('feval(k, x, gpuArray(sparse(1)), 1, 1)', 'argument 2 is sparse');
%! fail('feval(k, x, {}, 1, 1)', 'argument 2 must be numeric');
%! fail('feval(k, x, x, [1, 2], 1)', 'argument 3 must be a scalar');
%! fail('feval(k, x, x, 1, 2 ^ 31)', 'int32 cannot hold');
%! fail('feval(k, x, x, 1, NaN)', 'int32 cannot hold');
%! fail('k.ThreadBlockSize = [32, 33]', 'at most 1024 threads');
%! fail('k.ThreadBlockSize = 0', 'ThreadBlockSize');
%! fail('k.GridSize = 1.5', 'GridSize');
%! fail('k.SharedMemorySize = -1', 'SharedMemorySize');
%! k.GridSize = [1, 70000];
%! fail('feval(k, x, x, 1, 1)', 'side y of the grid');
%! [k.GridSize, k.SharedMemorySize] = deal(1, 2 ^ 30);
%! fail('feval(k, x, x, 1, 1)', 'shared memory');
%! fusemat_gateway('reset');
%! assert(~existsOnGPU(k));
%! fail('feval(k, 1, 1, 1, 1)', 'no longer exists');
%! fail('feval(scale_kernel(), x, 1, 1, 1)', 'no longer exists');
