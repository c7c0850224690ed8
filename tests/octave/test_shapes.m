% Sizes, and the joining and rearranging of arrays.

%!shared shapes, g
%! shapes = {[0, 0], [1, 0], [0, 3], [1, 1], [1, 4], [4, 1], [3, 3], [2, 4], [1, 1, 4], [2, 3, 2]};
%! g = gpuArray(magic(3));

%!test
%! queries = {@size, @numel, @length, @ndims, @isempty, @rows, @columns, @isscalar, @isvector, ...
%!            @isrow, @iscolumn, @ismatrix, @issquare, @(a) size(a, 3), @(a) size(a, [2, 1, 9]), ...
%!            @(a) size(a, 1, 2), @(a) nthargout(1:2, @size, a), @(a) nthargout(1:4, @size, a), ...
%!            @(a) numel(a, ':', [1, 1]), @(a) size_equal(cell(1, 4), a, a)};
%! for x = [cellfun(@ones, shapes, 'UniformOutput', false), {speye(2, 5)}]
%!   a = gpuArray(x{1});
%!   cellfun(@(f) assert(f(a), f(x{1})), queries);
%! end
%!error <at least 1, not 0> size(g, 0)

%!test
%! functions = {@(a) reshape(a, [], 2), @(a) reshape(a, [2, 1, 2]), @(a) reshape(a.', 1, []), ...
%!              @squeeze, @(a) permute(a, [3, 1, 2]), @(a) ipermute(a, [2, 4, 1, 3]), ...
%!              @(a) permute(a, [2, 1]), @transpose, @(a) shiftdim(a, 1), @(a) shiftdim(a, -2), ...
%!              @shiftdim, @flip, @(a) flip(a, 3), @fliplr, @flipud, @rot90, @(a) rot90(a, -1), ...
%!              @(a) rot90(a, 2), @(a) repmat(a, 2), @(a) repmat(a, [1, 2, 3]), ...
%!              @(a) repmat(a, 0, 2), @(a) repelem(a, 2), @(a) repelem(a, 2, 1, 3), ...
%!              @(a) circshift(a, -1), @(a) circshift(a, [1, 5]), @(a) circshift(a, 1, 2), @diag, ...
%!              @(a) diag(a, -1), @(a) diag(a, 3, 5), @tril, @(a) triu(a, 1), @(a) tril(a, -9)};
%! for dims = shapes
%!   x = sample(dims{1}, 'double');
%!   cellfun(@(f) agree(f, {x}), functions);
%! end

%!test
%! kinds = all_kinds();
%! for kind = kinds(1:merge(on_gpu(), 5, 1):end)
%!   x = sample([3, 4], kind{1});
%!   cellfun(@(f) agree(f, {x}), {@ctranspose, @(a) repmat(a, 2, 1), @(a) diag(a(:, 1)), @triu});
%! end

%!test
%! agree(@repelem, {[5, 6, 7], [2, 0, 3]});
%! agree(@(a) repelem(a, [1, 2], 2), {magic(2)});
%! agree(@reshape, {magic(4), [2, 8]});
%! assert(nthargout(2, @shiftdim, gpuArray(ones(1, 1, 3))), 2);

%!test
%! x = sample([2, 3, 4], 'complex double');
%! assert_same(pagetranspose(gpuArray(x)), permute(x, [2, 1, 3]));
%! assert_same(pagectranspose(gpuArray(x)), conj(permute(x, [2, 1, 3])));
%! agree(@transpose, {sparse(x(:, :, 1))});
%! agree(@ctranspose, {sparse(x(:, :, 1))});

%!test
%! for kind = {'double', 'complex single', 'logical', 'int8', 'uint64'}
%!   agree(@diff, {sample([5, 3], kind{1})});
%! end
%! x = sample([1, 5, 3], 'double');
%! for f = {@diff, @(a) diff(a, 3), @(a) diff(a, 0), @(a) diff(a, [], 3), @(a) diff(a, 9, 2), ...
%!          @(a) diff(a, 1, 1), @(a) diff(a, 1, 4), @(a) diff(a, -1), @(a) diff(a(1))}
%!   agree(f{1}, {x});
%! end
%! assert_same(diff(g, 3), diff(diff(diff(magic(3)))));

%!assert(kernels_of(@() g(2:end, :) - g(1:end - 1, :)), 1)
%!assert(kernels_of(@() rot90(flip(permute(reshape(g, 1, 3, 3), [3, 2, 1]))).'), 0)
%!error <cannot reshape a 3x3 array to 2x4> reshape(g, 2, 4)
%!error <only one size can be> reshape(g, [], [])
%!error <each of 1 to 2 once> permute(g, [1, 1])
%!error <at most 8 dimensions> cat(9, g, g)
%!error <at most 8 dimensions> shiftdim(g, -2 ^ 62)
%!error <too large> repmat(g, 1e9, 1e9)
%!error <2 counts do not fit the 3 elements> repelem(g, [1, 2], 1)
%!error <'pack'> tril(g, 'pack')

%!test # joining, with the empty arrays that are left out
%! parts = {[], zeros(1, 0), zeros(0, 1), zeros(0, 2), 5, [1, 2], magic(2), ones(2, 2, 2)};
%! for a = parts
%!   for b = parts
%!     for f = {@horzcat, @vertcat, @(p, q) cat(1, p, q), @(p, q) cat(3, [], p, q)}
%!       agree(f{1}, [a, b]);
%!     end
%!   end
%! end

%!test
%! parts = {[300.5, -1], single(2.5), true, int8(3), uint16([400, 2]), []};
%! for a = parts
%!   for b = parts(1:merge(on_gpu(), 3, 1):end)
%!     agree(@horzcat, [a, b]);
%!   end
%! end
%! agree(@(a, b) [a, b; [1i, 2]], {single(1), true});

%!error <cannot join 3x3 and 1x2 along dimension 1> vertcat(g, [1, 2])
%!error <text> horzcat(g(1), 'a')
