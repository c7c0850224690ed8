% arrayfun and bsxfun, and the truth of a gpuArray.

%!function [total, is_larger, constant] = several(a, b)
%!  total = 0;
%!  for power = 1:3
%!    total = total + a ^ power / b;
%!  end
%!  is_larger = a > b;
%!  constant = single(7);
%!endfunction

%!function r = branching(x)
%!  if x > 0, r = x; else, r = 0; end
%!endfunction

%!function r = switching(x)
%!  switch x, case 1, r = 2; otherwise, r = 3; end
%!endfunction

%!function r = masking(x)
%!  r = x;
%!  r(x < 0) = 0;
%!endfunction

%!function r = truth_of(x)
%!  if x, r = true; else, r = false; end
%!endfunction

%!shared x, y, g
%! [x, y] = deal(randn(3), randn(3));
%! g = gpuArray(x);

%!test agree(@(a, b) arrayfun(@(p, q) p * q - p / q + p \ q + abs(p) ^ q + q', a, b), {x, y}, 16);
%!test agree(@(a, b) arrayfun(@several, a, b), {x, y}, 16, 3);
%!test agree(@(a) arrayfun(@(p) max(p, 0) * numel(p) + isreal(p) + isa(p, 'double') + isbool(p > 0), a), {x});
%!test agree(@(a) arrayfun(@(p) cast(logical(p), 'int8') + cast(2, class(p)), a), {x});
%!test agree(@(a) arrayfun(@(p) (p == 0) + any(p) + all(p), a), {[0, 2]});
%!test agree(@(a) arrayfun('abs', a, 'UniformOutput', true), {x});
%!test assert_same(arrayfun(@(p, q, s) p * q + s, gpuArray([1; 2]), 1:3, 5), [1; 2] * (1:3) + 5);
%!test assert_same(arrayfun(@(p, q) p, gpuArray([1; 2]), ones(1, 1, 2)), repmat([1; 2], 1, 1, 2));
%!test assert_same(arrayfun(@(p, q) q, gpuArray(zeros(0, 1)), 1:3), zeros(0, 3));
%!test assert_same(arrayfun(@(p, s) p * branching(s), g, 2), 2 * x);
%!test
%! scale = gpuArray(2);
%! assert_same(arrayfun(@(p) scale * p, g), 2 * x);
%!assert(kernels_of(@() arrayfun(@(p) exp(-p ^ 2 / 2) * p + 1, g)), 1)

%!error <must not branch> arrayfun(@branching, g)
%!error <must not branch> arrayfun(@switching, g)
%!error <must not branch> arrayfun(@(p) p > 0 && p < 1, g)
%!error <must not branch> arrayfun(@(p) truth_of(p), g)
%!error <not an element-wise> arrayfun(@masking, g)
%!error <not an element-wise> arrayfun(@(p) isequal(p, 0), g)
%!error <random numbers> arrayfun(@(p) p + rand(), g)
%!error <where a scalar must be> arrayfun(@(p) p * x, g)
%!error <where a scalar must be> arrayfun(@(p) g + p, g)
%!error <must be a scalar> arrayfun(@(p) g, g)
%!error <two arguments> arrayfun(@max, g)
%!error arrayfun(@sum, g)
%!error arrayfun(@(p) [p, p], g)
%!error arrayfun(@(p) x(p), g)
%!error <UniformOutput> arrayfun(@abs, g, 'UniformOutput', false)
%!error <not compatible> arrayfun(@(p, q) p, g, 1:2)

%!test agree(@(a, b) bsxfun(@minus, a, b), {x, y(1, :)});
%!test agree(@(a, b) bsxfun(@(p, q) p * q + 1, a, b), {x(:, 1), y(1, :)});

%!test
%! for value = {0, 2, [1, 0], [1, 2], [], true, [true, false], int8(3), 1i}
%!   on_device = gpuArray(value{1});
%!   assert([truth_of(on_device), on_device && true, false || on_device], ...
%!          repmat(truth_of(value{1}), 1, 3));
%! end
%!test
%! count = gpuArray(0);
%! while count < 3, count = count + 1; end
%! assert_same(count, 3);
%!test assert_same(logical(g > 0), x > 0);
%!error <NaN> truth_of(gpuArray(NaN))
