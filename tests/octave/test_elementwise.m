% The element-wise functions.

%!function check(names, x, roundings)
%!  % Each element to its own precision. Where the host turns complex, we give NaN.
%!  for name = strsplit(names)
%!    expected = feval(name{1}, x);
%!    if isreal(x) && ~isreal(expected)
%!      expected = arrayfun(name{1}, x);
%!      expected(imag(expected) ~= 0) = NaN;
%!    end
%!    result = gather(feval(name{1}, gpuArray(x)));
%!    assert(class(result), class(expected));
%!    try
%!      assert(result, expected, -roundings * eps(class(x)));
%!    catch failure
%!      error('%s of %s:\n%s', name{1}, class(x), failure.message);
%!    end
%!  end
%!endfunction

%!test
%! for kind = {'double', 'single', 'logical', 'int8', 'uint64', 'complex double'}
%!   for name = strsplit('uminus uplus abs sign floor ceil fix round real imag conj isnan isinf isfinite')
%!     agree(str2func(name{1}), {edge_values(kind{1})}, 2);
%!   end
%! end
%!test assert_same(round(gpuArray([0.49999999999999994, 2 ^ 52 + 1])), [0, 2 ^ 52 + 1]);
%!test assert_same(round(gpuArray([pi, -1250, 1e308]), 2), [3.14, -1250, 1e308]);
%!test assert_same(round(gpuArray([pi, -1250]), -2), [0, -1300]);
%!error <from -38 to 38> round(gpuArray(single(1)), 39)

%!test
%! for x = {[0.1, -0.7, 1.5, -2.25, 9], single([0.1, -0.7, 1.5, -2.25, 9])}
%!   check(['sqrt exp expm1 log log1p log2 log10 pow2 sin cos tan asin acos atan sinh cosh tanh ', ...
%!          'asinh acosh atanh sec csc cot sech csch coth asec acsc acot asech acsch acoth angle ', ...
%!          'asind acosd atand asecd acscd acotd deg2rad rad2deg cbrt gamma gammaln erf erfc ', ...
%!          'erfinv erfcinv'], x{1}, 32);
%! end
%!test check('sqrt exp log asin sech acot angle pow2 sind', edge_values('complex double'), 1000);
%!test check('sind cosd tand secd cscd cotd', [0, 30, 90, -135, 180, 270, 405, Inf], 16);
%!test check('gamma gammaln', [0, -1, -2, 200, Inf, NaN], 16);
%!test check('erfinv erfcinv', [-1, 0, 1, 2, 3, NaN], 0);
%!test check('eps nextpow2 signbit', [0, 1, 0.3, 8, 9, 1e-320, realmax, Inf, NaN], 0);
%!test check('eps nextpow2', single([0, -1, 1e-42, 3e38]), 0);
%!test agree(@sqrt, {int8([4, 9])});
%!test agree(@log2, {[0, 1, -5, 1e-320, Inf, NaN]}, 0, 2);
%!test agree(@log2, {[8 + 3i, 0.1i]}, 2, 2);
%!error <not defined for complex> erf(gpuArray(1i))

%!test
%! for f = {@atan2, @atan2d, @hypot, @pow2, @complex, @realpow}
%!   agree(f{1}, {[1, 2.5, 3], single([-2, 0.5, 4])}, 8);
%! end
%!test agree(@hypot, {3i, [4, 0], 12}, 4);
%!test agree(@complex, {[1, 2]});
%!test agree(@(x) nthroot(x, -3), {[0, 5, -27, Inf]}, 4);
%!test assert_same(nthroot(gpuArray([1000, -27]), 3), [10, -3], 2 * on_gpu());
%!test agree(@(x) realsqrt(x) + reallog(x), {[1, 4]}, 4);
%!error <odd integer> nthroot(gpuArray(-1), 2)
%!error <would be complex> realsqrt(gpuArray([1, -1]))
%!error <would be complex> realpow(gpuArray([1, -1]), 0.5)

%!test
%! for kinds = {'double', 'double'; 'single', 'single'; 'int8', 'int8'; 'uint64', 'double'}'
%!   [a, b] = ndgrid(edge_values(kinds{1}), [edge_values(kinds{2}); 0.1]);
%!   agree(@mod, {a, b});
%!   agree(@rem, {a, b});
%! end
%!test assert_same(mod(gpuArray(intmin('int32')), -1), int32(0));
%!error <not defined for logical> mod(gpuArray(true), 2)

%!test
%! for kind = {'int8', 'int64'}
%!   [a, b] = ndgrid(cast([-7, -6, 0, 5, 7], kind{1}), cast([-2, 0, 4], kind{1}));
%!   for way = {'fix', 'floor', 'ceil', 'round'}
%!     assert_same(idivide(gpuArray(a), b, way{1}), cast(feval(way{1}, double(a) ./ double(b)), kind{1}));
%!   end
%! end
%!error <integer class> idivide(gpuArray(1), 2)

%!test
%! for kind = {'double', 'uint8', 'int16', 'uint64'}
%!   x = cast([0, 5, 100, 255], kind{1});
%!   for f = {@bitand, @bitor, @bitxor, @bitget, @bitset}
%!     agree(f{1}, {x, [1, 3, 6, 8]});
%!   end
%!   agree(@bitcmp, {x});
%!   agree(@bitshift, {x, [1, -1, 9, 4]});
%!   agree(@(a) bitset(bitshift(a, -2), 1, 0), {x});
%! end
%!test
%! x = gpuArray(uint64([0, 5]));
%! assert_same(bitget(bitset(x, 64), 64), [true, true]);
%! assert(kernels_of(@() pow2(double(bitget(bitshift(x, 1), 2)), 3) .* 1i < 2), 1);
%!test agree(@(x) bitshift(pow2(x, 3), -2), {single([1, 5])});
%!test agree(@bitxor, {[true, false], true});
%!error <from 1 to 8> bitget(gpuArray(uint8(1)), 9)
%!error <must be integers> bitshift(gpuArray(1), 0.5)

%!test
%! for p = {single([]), 2, [1; -2; 0.5], single([1i, 2])}
%!   agree(@polyval, {p{1}, [0, 1.5; -3, 4]}, 4);
%! end
