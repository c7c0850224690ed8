% Functions of Octave's that would take a gpuArray for a 1x1 object, with no error.

%!shared x, g
%! x = [1, NaN, 3; 4, 5, 6];
%! g = gpuArray(x);

%!test
%! for f = {@vec, @(a) vec(a, 3), @(a) resize(a, 2), @(a) resize(a, 3, 1), @(a) resize(a, [1, 4, 2]), ...
%!          @(a) resize(a, 0, 2), @(a) resize(a, 2, -1), @(a) resize(cat(3, a, a), 2, 2)}
%!   agree(f{1}, {x});
%! end

%!test
%! for a = {x, single(1i), x > 1, int16(x), [], speye(3)}
%!   for f = {@sizeof, @nzmax, @isbool, @(p) isa(p, {'numeric', 'float'; 'integer', 'cell'})}
%!     assert(f{1}(gpuArray(a{1})), f{1}(a{1}));
%!   end
%! end
%! assert([isa(g, 'gpuArray'), isa(g, 'double')], [true, false]);

%!test
%! assert([isequaln(g, x, gpuArray(x)), isequaln({g}, {gpuArray(x)}), isequal(gpuArray(speye(2)), eye(2))]);
%! assert([isequal(g, g), isequaln(g, -x), isequaln(g, {x}), isequal(gpuArray(speye(2)), ones(2))], false(1, 4));

%!test
%! [differ, a, b] = common_size(g, gpuArray(2));
%! assert({differ, gather(a), gather(b)}, {0, x, repmat(2, 2, 3)});
%! assert(common_size(g, 2, g'), 1);

%!error <'UniformOutput', false> cellfun(@(a) a(1), {g, g})
%!error <ismember: gpuArrays are not supported> ismember(1, g)
