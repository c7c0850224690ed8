% Sparse gpuArrays.

%!shared a, z
%! a = sparse([1, 0, -2; 0, 0, 0; 3, 4, 0; 0, 5, 6]);
%! z = a + 1i * (a > 3);

%!test
%! for x = {a, full(a), sparse(2, 0), z, a > 0, single(full(a))}(1:merge(on_gpu(), 3, 6))
%!   for f = {@sparse, @full, @nonzeros}
%!     agree(f{1}, x);
%!   end
%!   assert(issparse(gpuArray(x{1})), issparse(x{1}));
%! end
%! agree(@sparse, {int8(1)});
%! agree(@nonzeros, {0 * a});

%!test
%! agree(@sparse, {[3, 1, 3, 2], [1; 2; 1; 2], [1, 2, 3, 0]});
%! agree(@sparse, {[], [], []});
%! agree(@sparse, {2, 3});

%!testif ; ~on_gpu()
%! % Each class takes a GPU many compiles.
%! agree(@sparse, {[1, 1], 2, true});
%! agree(@(i, s) sparse(i, [2, 1], s, 4, 5, 9), {int32([1, 4]), 1i});
%! agree(@kron, {[true, false], a > 0, 2});
%! agree(@plus, {a, z});

%!error <row indices must be positive integers> sparse(gpuArray([1, 0]), 1, 1)
%!error <column indices must be positive integers> sparse(1, gpuArray([1, 1.5]), 1)
%!error <positive integers> sparse(1, gpuArray([1, NaN]), 1)
%!error <row index 3 is out of bounds> sparse(gpuArray([1, 3]), 1, 1, 2, 2)
%!error <differ in length> sparse(gpuArray([1, 2]), [1, 2, 3], 1)
%!error <'unique' is not supported> sparse(gpuArray(1), 1, 1, 'unique')

%!test
%! agree(@kron, {speye(2), a});
%! agree(@kron, {z, [1, 0; 2, 3]});
%! agree(@kron, {sparse(0, 2), a});

%!test
%! agree(@mtimes, {a, (1:3)'});
%! agree(@mtimes, {z, magic(3)});
%! agree(@mtimes, {magic(4), a});
%! agree(@mtimes, {a, 2});
%! agree(@mtimes, {1i, a});
%! agree(@mtimes, {sparse(2), [1, 2]});
%! agree(@mtimes, {a, sparse(2)});
%! agree(@mtimes, {a, single(magic(3))});
%! agree(@mtimes, {a, magic(4)});
%! agree(@mrdivide, {a, 0});

%!test
%! agree(@plus, {a, flipud(a)});
%! agree(@minus, {a, a});
%! agree(@minus, {1, a});
%! agree(@plus, {a, ones(4, 3)});
%! agree(@plus, {a, ones(1, 3)});
%! agree(@times, {a, reshape(1:12, 4, 3)});
%! for f = {@uminus, @conj, @real, @abs, @ctranspose}
%!   agree(f{1}, {z}, 4);
%! end

%!error <two sparse matrices> gpuArray(a) * a'
%!error <use full> gpuArray(speye(2)) \ [1; 2]
%!error <use full> gpuArray(a) .* a
