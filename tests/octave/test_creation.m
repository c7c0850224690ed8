% New arrays: constants, ranges and random draws, in each way of asking for them.

%!shared g
%! g = gpuArray(1);

%!test
%! for sizes = {{}, {3}, {2, 3}, {[2; 3; 2]}, {2, 1, 3, 1}, {-1, 2}, {[], 2}, {zeros(1, 0)}, {ones(1, 10)}}
%!   for f = {@zeros, @ones, @NaN, @nan, @Inf, @inf}
%!     assert_same(f{1}(sizes{1}{:}, 'like', g), f{1}(sizes{1}{:}));
%!   end
%!   assert_same(true(sizes{1}{:}, 'like', gpuArray(true)), true(sizes{1}{:}));
%!   assert_same(false(sizes{1}{:}, 'like', gpuArray(true)), false(sizes{1}{:}));
%! end

%!test
%! for kind = all_kinds()
%!   x = sample([1, 2], kind{1});
%!   assert_same(ones(2, 3, 'like', gpuArray(x)), ones(2, 3, class(x)));
%!   assert_same(eye(2, 3, 'like', gpuArray(x)), full(eye(2, 3, class(x))));
%!   assert(isreal(zeros(2, 'like', gpuArray(x))), isreal(x));
%! end

%!test
%! assert_same(zeros(gpuArray([2, 3])), zeros(2, 3));
%! assert_same(ones(2, gpuArray(3), 'int8'), ones(2, 3, 'int8'));
%! assert_same(ones(2, 'single', 'like', g), ones(2, 'single'));
%! s = gpuArray(sparse(1));
%! assert_same(zeros(2, 3, 'like', s), sparse(2, 3));
%! assert_same(eye(3, 4, 'like', s), speye(3, 4));
%! assert_same(ones(2, 'like', s), sparse(ones(2)));

%!error <must be an integer, not 1.5> zeros(1.5, 'like', g)
%!error <must be an integer> zeros(2, NaN, 'like', g)
%!error <must be a vector, not 2x2> zeros(ones(2), 'like', g)
%!error <at most 8 dimensions> zeros(2 * ones(1, 9), 'like', g)
%!error <too large> zeros(1e10, 1e10, 'like', g)
%!error <'text' is not a numeric> zeros(gpuArray(2), 'text')
%!error <single or double, not int8> NaN(2, 'like', gpuArray(int8(1)))
%!error <logical, not double> true(2, 'like', g)
%!error <cannot have the size 2x2x2> eye([2, 2, 2], 'like', g)

%!test
%! for ends = {{1, 5}, {5, 1}, {0, 0.1, 0.3}, {1, -0.1, 0}, {1.8, 0.05, 1.9}, {0.21, -0.32, -0.11}, {1, 0, 3}, {1, Inf, 3}, {1, NaN}, ...
%!             {[], 3}, {single(0), 0.1, 1}, {int8(-100), 7, 120}, {uint8(250), -9, 3}, ...
%!             {intmax('int64') - 2, intmax('int64')}, {int8(1), 0.5, 3}, {int8(1), 300}, {int8(1), int16(3)}}
%!   agree(@colon, ends{1});
%! end

%!assert(gather(gpuArray([2, 9]):3), 2:3)
%!error <too long> gpuArray(1):Inf

%!test
%! for ends = {{0, 1}, {-3, 3, 7}, {0.1, 2, 1}, {1, 2, 0}, {-Inf, Inf, 3}, {single(1), 2, 4}, {1, 2i, 4}, ...
%!             {[1; 2], 3, 4}, {[1, 2], [1, 2, 3], 4}, {ones(2), 1, 3}}
%!   agree(@linspace, ends{1}, 1);
%! end

%!test  % a draw depends on the stream and on its column-major place, and not on the device
%! gpurng(7);
%! x = gather(rand(2, 3, 'like', g));
%! gpurng(7);
%! assert(gather(rand(6, 1, 'like', g)), x(:));
%! assert(x(1:2), [0.75015222210311261, 0.085657865301281499]);
%! gpurng(7);
%! x = gather(randi(1000, 2, 3, 'like', g));
%! gpurng(7, 'Philox');
%! assert(gather(randi(1000, 1, 6, 'like', g)), x(:)');

%!test
%! gpurng('default');
%! n = 20000;
%! [u, z, w] = gather(rand(n, 1, 'like', single(g)), randn(n, 1, 'like', g), randn(n, 1, 'like', gpuArray(1i)));
%! assert(class(u), 'single');
%! assert([mean(u), var(u), mean(z), var(z), var(real(w)), var(w)], single([1 / 2, 1 / 12, 0, 1, 1 / 2, 1]), 0.03);
%! assert(unique(gather(randi([-2, 2], 1, 200, 'like', gpuArray(int8(1))))), int8(-2:2));
%! assert(sort(gather(randperm(gpuArray(9)))), 1:9);
%! assert(numel(unique(gather(randperm(gpuArray(9), 4)))), 4);

%!test
%! gpurng(3);
%! rand(2, 'like', g);
%! saved = gpurng();
%! assert({saved.Type, saved.Seed}, {'philox', uint32(3)});
%! x = gather(rand(1, 4, 'like', g));
%! later = gpurng('shuffle');
%! assert(later.Seed, uint32(3));
%! assert(all(gather(rand(1, 4, 'like', g)) ~= x));
%! gpurng(saved);
%! assert(gather(rand(1, 4, 'like', g)), x);

%!error <'twister' is not supported> gpurng(1, 'twister')
%!error <from 0 to 2\^32 - 1> gpurng(-1)
%!error <one that gpurng gave> gpurng(struct('Type', 'philox', 'State', 1))
%!error <from -128 to 127> randi(500, 2, 'like', gpuArray(int8(1)))
%!error <no integers from 1 up to 0> randi(0, 2, 'like', g)
%!error <cannot choose 4 of 3> randperm(gpuArray(3), 4)
%!error <single or double> rand(2, 'like', gpuArray(int8(1)))

%!assert(kernels_of(@() rand(50, 'like', g) .* ones(50, 'like', g) + eye(50, 'like', g)), 1)
%!assert(kernels_of(@() sum(randn(500, 1, 'like', g) .* gpuArray.colon(1, 500)')), 1)

%!test
%! assert_same(gpuArray.zeros(2, 3, 'single'), zeros(2, 3, 'single'));
%! assert_same(gpuArray.true, true);
%! assert_same(gpuArray.colon(1, 2, 9), 1:2:9);
%! assert_same(gpuArray.linspace(0, 1, 5), linspace(0, 1, 5));
%! assert(size(gpuArray.rand(2, 3)), [2, 3]);

%!error <cannot take 1 arguments> gpuArray.colon(1)
%!error <not enough input> gpuArray.randi()
%!error <no fields> gpuArray.magic(3)

%!test  % only the opt-in folder shadows the host's functions, and they still work through it
%! fail('zeros(2, ''gpuArray'')');
%! rand('state', 1);
%! expected = {rand(2), randi(9, 2), randperm(5), repmat(true, 2), interp1(1:2, 3:4, 5), magic(4)};
%! lastwarn('');
%! fusemat_wrappers on
%! unwind_protect
%!   assert_same(zeros(2, 3, 'single', 'gpuArray'), zeros(2, 3, 'single'));
%!   assert_same(eye(2, 'gpuArray'), [1, 0; 0, 1]);
%!   assert_same(true('gpuArray'), true);
%!   assert_same(randi([4, 4], 1, 2, 'uint8', 'gpuArray'), uint8([4, 4]));
%!   assert_same(ones(2, 'like', g), ones(2));
%!   rand('state', 1);
%!   assert({rand(2), randi(9, 2), randperm(5), repmat(true, 2), interp1(1:2, 3:4, 5), magic(4)}, expected);
%!   assert(lastwarn(), '');
%! unwind_protect_cleanup
%!   fusemat_wrappers off
%! end_unwind_protect
%! fail('zeros(2, ''gpuArray'')');
