% The device, the lives of handles, and the functions that gather by themselves.

%!function output = in_fresh_octave(code)
%!  script = [tempname(), '.m'];
%!  cleanup = onCleanup(@() delete(script));
%!  file = fopen(script, 'w');
%!  fputs(file, ["addpath(getenv('FUSEMAT_FOLDER'));\n", code]);
%!  fclose(file);
%!  setenv('FUSEMAT_FOLDER', fileparts(which('gpuDevice')));
%!  setenv('FUSEMAT_SCRIPT', script);
%!  [status, output] = system('octave-cli --norc --quiet --no-history "$FUSEMAT_SCRIPT" 2>&1');
%!  assert(status == 0, '%s', output);
%!endfunction

%!function bytes = array_bytes()
%!  wait(gpuDevice());
%!  bytes = fusemat_gateway('counters').bytes_in_use;
%!endfunction

%!function bytes = resident_bytes()
%!  bytes = 4096 * sscanf(fileread('/proc/self/statm'), '%d')(2);
%!endfunction

%!test
%! device = gpuDevice();
%! assert(device.Index, double(canUseGPU()));
%! assert(gpuDeviceCount() >= device.Index);
%! assert(device.AvailableMemory > 0 && device.TotalMemory > 2 ^ 28);
%! assert(str2double(device.ComputeCapability) >= 7 * device.Index);
%! assert(any(strfind(evalc('device'), device.Name)));

%!error <the index must be> gpuDevice(gpuDeviceCount() + 1)

%!test
%! for kind = all_kinds()
%!   x = sample([2, 2], kind{1});
%!   for f = {@isreal, @iscomplex, @isfloat, @isinteger, @islogical, @isnumeric, @underlyingType}
%!     assert(f{1}(gpuArray(x)), f{1}(x));
%!   end
%!   assert(classUnderlying(gpuArray(x)), class(x));
%! end
%! assert([isgpuarray(gpuArray(1)), isgpuarray(1), isUnderlyingType(gpuArray(1), 'double')], [true, false, true]);

%!test
%! x = single([1.5, 2; 3, 4]);
%! g = gpuArray(x);
%! assert(evalc('disp(g)'), evalc('disp(x)'));
%! assert(any(strfind(evalc('g'), evalc('disp(x)'))));
%! assert(evalc('fprintf(1, "%g %s\n", gpuArray(2), "a")'), "2 a\n");
%! assert(sprintf('%d,', g(2, :)), '3,4,');
%! assert(num2str(g), num2str(x));
%! assert(hist(gpuArray([1, 2, 2, 9]), 2), [3, 1]);

%!test
%! a = gpuArray(1:3);
%! b = a;
%! clear a
%! assert(existsOnGPU(b));
%! reset(gpuDevice());
%! assert(~existsOnGPU(b));
%! fresh = gpuArray(4:6);  % which takes its slot
%! fail('b + 1', 'no longer exists');
%! fail('gather(b)', 'no longer exists');
%! clear b
%! assert(gather(fresh), 4:6);

%!test
%! for handle = {uint64(0), intmax('uint64'), 1.5}
%!   fail('gather(gpuArray(handle{1}, "handle"))', 'no longer exists');
%! end

%!test
%! a = gpuArray(ones(16, 'single'));
%! for rounds = [2000, 25000]  % of four temporaries each
%!   for i = 1:rounds
%!     b = -(a .* a + 1) - a;
%!   end
%!   if rounds == 2000
%!     [arrays, resident] = deal(array_bytes(), resident_bytes());
%!   end
%! end
%! assert(array_bytes(), arrays);
%! assert(resident_bytes() < resident + 2 ^ 20);

%!test
%! a = gpuArray(rand(64));
%! before = array_bytes();
%! for i = 1:20
%!   fail('a + ones(3)');
%!   fail('a(ones(9) * 1e9)');
%! end
%! assert(array_bytes(), before);

%!test
%! output = in_fresh_octave(['a = gpuArray(1:3) + 1; global g; g = a; clear all; ', ...
%!                           'b = gpuArray(1:3) * 2; clear functions; clear -f; disp(b + 1); held = b - 1;']);
%! assert(any(strfind(output, '3   5   7')));

%!test
%! file = tempname();
%! cleanup = onCleanup(@() delete(file));
%! setenv('FUSEMAT_FILE', file);
%! a = gpuArray(int8([1, 2; 3, 4]));
%! s.z = gpuArray(single(1i));
%! save('-v7', file, 'a', 's');
%! in_fresh_octave(['load(getenv("FUSEMAT_FILE")); assert(gather(a + 1), int8([2, 3; 4, 5]));', ...
%!                  'assert(gather(s.z), single(1i));']);
%! other = 5;
%! evalc('save("-text", file, "a", "other")');
%! in_fresh_octave(['load(getenv("FUSEMAT_FILE")); assert(other, 5);', ...
%!                  'if existsOnGPU(a), assert(gather(a(4)), int8(4));', ...
%!                  'else, fail("a + 1", "no longer exists"); end']);

%!test
%! a = gpuArray(rand(50));
%! before = fusemat_gateway('counters');
%! assert(gputimeit(@() a + 1) > 0);
%! assert(fusemat_gateway('counters').kernels - before.kernels > 5);
