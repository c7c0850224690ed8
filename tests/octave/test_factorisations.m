% Factors whose signs or order are free are held to their defining equations.

%!function varargout = like_host(f, varargin)
%!  % f's results for a gpuArray, gathered. They have the classes and sizes of the host's.
%!  [expected, results] = deal(cell(1, nargout));
%!  [expected{:}] = f(varargin{:});
%!  [results{:}] = f(gpuArray(varargin{1}), varargin{2:end});
%!  assert(all(cellfun('isclass', results, 'gpuArray')));
%!  [varargout{1:nargout}] = gather(results{:});
%!  form = @(values) cellfun(@(x) {class(x), size(x)}, values, 'UniformOutput', false);
%!  assert(form(varargout), form(expected));
%!endfunction

%!function assert_near(x, expected)
%!  assert(norm(x - expected, 1) <= 1000 * eps(class(x)) * norm(expected, 1));
%!endfunction

%!function assert_orthonormal(q)
%!  assert_near(q' * q, eye(columns(q)));
%!endfunction

%!test
%! for kind = matrix_kinds()
%!   x = sample([4, 4], kind{1});
%!   x = x + x' + 20 * eye(4);
%!   agree(@chol, {triu(x)}, 16, 2);
%!   agree(@(x) chol(x, 'lower'), {tril(x)}, 16);
%! end
%! for column = 1:4
%!   x = pascal(4);
%!   x(column, column) = -1;
%!   agree(@chol, {x}, 16, 2);
%! end
%! agree(@chol, {[]});
%! agree(@chol, {[4, NaN; NaN, 1]}, 0, 2);

%!error <must be positive definite> chol(gpuArray([1, 2; 2, 1]))
%!error <'vector' is not supported> chol(gpuArray(1), 'vector')

%!test
%! for kind = matrix_kinds()
%!   for dims = {[5, 3], [3, 5], [3, 0]}
%!     x = sample(dims{1}, kind{1});
%!     for option = {{}, {0}}
%!       [q, r] = like_host(@qr, x, option{1}{:});
%!       assert(istriu(r));
%!       assert_orthonormal(q);
%!       assert_near(q * r, x);
%!       assert_same(qr(gpuArray(x), option{1}{:}), r, 16);
%!     end
%!     for option = {{}, {0}, {'econ'}}
%!       [u, s, v] = like_host(@svd, x, option{1}{:});
%!       assert_orthonormal(u);
%!       assert_orthonormal(v);
%!       assert_near(u * s * v', x);
%!     end
%!     agree(@svd, {x}, 100);
%!   end
%! end

%!test
%! [x, b] = deal(randn(5, 3), randn(5, 2));
%! [c, r] = like_host(@qr, x, b);
%! assert_near(r \ c, x \ b);
%! assert(size(gather(qr(gpuArray(x), 'econ'))), [3, 3]);
%! [~, s] = svd(gpuArray(x), 'vector');
%! assert_same(s, svd(x), 100);
%! assert_same(svd(gpuArray(x), 'econ', 'matrix'), full(diag(svd(x))), 100);

%!error <pivoting> [q, r, p] = qr(gpuArray(magic(3)))
%!error <NaN or Inf> svd(gpuArray([1, NaN]))
%!error <not an array of size 2x2x2> svd(gpuArray(ones(2, 2, 2)))

%!test
%! for kind = matrix_kinds()
%!   x = sample([4, 4], kind{1});
%!   [v, d, w] = like_host(@eig, x);
%!   assert_near(x * v, v * d);
%!   assert_near(w' * x, d * w');
%!   assert_near([vecnorm(v), vecnorm(w)], ones(1, 8));
%!   assert_near(sort(real(like_host(@eig, x))), sort(real(eig(x))));
%!   x = x + x';
%!   agree(@eig, {x}, 100);
%!   [v, d] = like_host(@eig, x, 'vector');
%!   assert(isreal(d));
%!   assert_orthonormal(v);
%!   assert_near(x * v, v .* d');
%! end

%!test
%! [a, b] = deal([2, 1i; -1i, -3], [2, 1; 1, 4]);
%! agree(@eig, {a, b}, 100);
%! [v, d] = like_host(@eig, a, b);
%! assert_near(a * v, b * v * d);
%! assert_near(v' * b * v, eye(2));
%! agree(@(x) eig(x, 'matrix'), {b}, 100);
%! agree(@eig, {[]});

%!error <NaN or Inf> eig(gpuArray([1, NaN; 2, 3]))
%!error <only for Hermitian> eig(gpuArray([1, 2; 3, 4]), eye(2))
%!error <'nobalance' is not supported> eig(gpuArray(1), 'nobalance')
