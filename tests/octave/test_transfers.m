% Arrays keep their class, size and values on their way to the device and back.

%!test
%! for kind = all_kinds()
%!   for dims = {[1, 1], [0, 3], [5, 1], [2, 3, 4], [2, 1, 1, 1, 1, 1, 1, 2]}
%!     x = sample(dims{1}, kind{1});
%!     assert_same(gpuArray(x), x);
%!     assert(underlyingType(gpuArray(x)), class(x));
%!   end
%! end

%!test
%! for x = {sprandn(7, 5, 0.3), 1i * speye(3), sparse(2, 0), sparse(4, 4), speye(3) > 0}
%!   assert_same(gpuArray(x{1}), x{1});
%! end

%!assert(gather(gpuArray(1:3), 'text'), 1:3)
%!assert(gather(gpuArray(eye(2))), [1, 0; 0, 1])
%!assert(gather(gpuArray()), [])
%!assert(iscomplex(gather(gpuArray(complex([1, 2], 0)))))
%!error <not cell> gpuArray({1})
%!error <not char> gpuArray('text')
%!error <at most 8 dimensions> gpuArray(ones(2 * ones(1, 9)))
