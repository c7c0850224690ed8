% Division by a matrix, inverses, powers, determinants and ranks.

%!function x = well_conditioned(dims, kind)
%!  x = sample(dims, kind) + 8 * eye(dims);
%!endfunction

%!function [result, identifier] = with_warning(f, x)
%!  lastwarn('', '');
%!  evalc('result = f(x);');
%!  [~, identifier] = lastwarn();
%!endfunction

%!test
%! for kind = matrix_kinds()
%!   for dims = {[4, 4], [5, 3], [3, 5]}
%!     a = well_conditioned(dims{1}, kind{1});
%!     agree(@mldivide, {a, sample([rows(a), 2], kind{1})}, 100);
%!     agree(@pinv, {a}, 100);
%!     agree(@rank, {a});
%!   end
%!   a = well_conditioned([4, 4], kind{1});
%!   agree(@inv, {a}, 100);
%!   agree(@det, {a}, 100);
%!   agree(@(x) x ^ 3, {a}, 100);
%!   agree(@(x) x ^ -2, {a}, 100);
%! end

%!test
%! a = well_conditioned([4, 4], 'complex single');
%! agree(@mrdivide, {sample([2, 4], 'complex single'), a}, 100);
%! agree(@mrdivide, {2, [1; 2]}, 100);
%! agree(@mrdivide, {int8([5, 7]), 2});
%! agree(@mldivide, {4, [1, 2]});
%! agree(@mldivide, {zeros(0, 3), zeros(0, 2)});
%! agree(@mldivide, {magic(3), zeros(3, 0)});
%! agree(@mldivide, {[1, NaN; 3, 4; 5, 6], [1; 2; 3]});
%! agree(@mldivide, {magic(3), int8([1; 2; 3])});
%! agree(@inv, {[1, 2; 3, 4]}, 100, 2);
%! agree(@det, {[1, 2; 3, 4]}, 100, 2);
%! agree(@(x) pinv(x, 1), {[1, 2; 3, 4]}, 100);
%! agree(@(x) rank(x, 1), {[1, 2; 3, 4]});
%! for f = {@inv, @det, @pinv, @rank}
%!   agree(f{1}, {[]});
%!   agree(f{1}, {0});
%!   agree(f{1}, {[1, NaN, 3]});
%! end

%!error <2x1 matrix and its 3x3 divisor must have as many rows> gpuArray(magic(3)) \ [1; 2]
%!error <as many columns> 2 / gpuArray(magic(3))
%!error <must be square, not 2x3> inv(gpuArray(ones(2, 3)))

%!test
%! % Exactly singular; nearly so; and merely ill-conditioned or of extreme scale.
%! for a = {[1, 2; 2, 4], [1, 1e-20; 1, -1e-20], [1, 1; 0, 4e-15], ...
%!          1e200 * [1, 2; 3, 4], 1e-200 * [1, 2; 3, 4]}
%!   for f = {@(x) x \ [1; 2], @inv}
%!     [expected, expected_warning] = with_warning(f{1}, a{1});
%!     [result, identifier] = with_warning(f{1}, gpuArray(a{1}));
%!     assert_same(result, expected, 100);
%!     assert(identifier, expected_warning);
%!   end
%! end

%!test
%! % A tall matrix keeps a singular value that its length times eps would hide.
%! t = linspace(0, 1, 1e5)';
%! x = gather(gpuArray(single([t .^ 0, 1e-3 * t])) \ single(1 + t));
%! assert(x, single([1; 1e3]), -1e-2);

%!test
%! agree(@mpower, {3, 2});
%! agree(@mpower, {[1, 2; 3, 4], 0});
%! agree(@mpower, {[2, 1; 1, 2], 0.5}, 100);
%! agree(@mpower, {2, [1, 2; 3, 4]}, 100);
%! agree(@mpower, {[1, 2; 3, 4], 1i}, 100);
%! agree(@mpower, {[], 2});
%! agree(@mpower, {ones(2, 3), 2});
%! agree(@mpower, {ones(2), ones(2)});
%! assert_same(gpuArray([0, -2; 2, 0]) ^ 0.5, [1, -1; 1, 1], 100);
%! assert_same(gpuArray([1, 2; 3, 4]) ^ 0.5, NaN(2));
