% pwelch and spectrogram, against their definitions.

%!function s = spectra(x, window, overlap, cycles)  # at so many cycles a sample
%!  n = (0:numel(window) - 1)';
%!  starts = 1:numel(window) - overlap:numel(x) - n(end);
%!  s = exp(-2i * pi * cycles(:) * n') * (x(n + starts) .* window(:));
%!endfunction

%!function p = density(x, window, overlap, cycles, rate)
%!  p = abs(spectra(x, window, overlap, cycles)) .^ 2 / (rate * sumsq(window));
%!endfunction

%!shared x, g, w
%! [x, w] = deal(randn(203, 1), 1 + rand(20, 1));
%! g = gpuArray(x);

%!test  # eight Hamming segments, at least 256 points, and radians
%! cycles = (0:128)' / 256;
%! folded = [1; 2 * ones(127, 1); 1] .* density(x, hamming(45), 22, cycles, 2 * pi);
%! [p, f] = pwelch(g');
%! assert_same(p, mean(folded, 2), 1e3);
%! assert_same(f, 2 * pi * cycles, 4);
%! [s, f, t, p] = spectrogram(g);
%! assert_same(s, spectra(x, hamming(45), 22, cycles), 1e3);
%! assert_same(f, 2 * pi * cycles, 4);
%! assert_same(t, (22.5 + 23 * (0:6)) / (2 * pi), 4);
%! assert_same(p, folded, 1e3);
%! assert(size(spectrogram(g, [], 3), 2), 8);
%! [s, ~, t, p] = spectrogram(g, 'MinThreshold', -10, 'OutputTimeDimension', 'downrows');
%! assert_same(p, (folded .* (folded >= 0.1))', 1e3);
%! assert([size(s); size(t)], [7, 129; 7, 1]);

%!test  # an odd count has no Nyquist frequency, and a short transform wraps the segments
%! for points = [25, 9]
%!   cycles = (0:points / 2)' / points;
%!   folded = (1 + (cycles > 0)) .* density(x, w, 5, cycles, 100);
%!   [p, f] = pwelch(g, w, 5, points, 100);
%!   assert_same(p, mean(folded, 2), 1e3);
%!   assert_same(f, 100 * cycles, 4);
%! end
%! assert_same(pwelch(g, w, 5, 9, 100, 'maxhold'), max(folded, [], 2), 1e3);
%! assert_same(pwelch(g, w, 5, 9, 100, 'minhold'), min(folded, [], 2), 1e3);
%! assert_same(pwelch(x, gpuArray(w), 5, 9, [], 'power'), ...
%!             mean(folded, 2) * 100 * sumsq(w) / sum(w) ^ 2, 1e3);

%!test
%! z = sample([203, 2], 'complex single');
%! two_sided = @(z, cycles) mean(density(z, hamming(20), 10, cycles, 8), 2);
%! cycles = (0:23)' / 24;
%! [p, f] = pwelch(gpuArray(z), 20, [], 24, 8);
%! assert_same(p, [two_sided(z(:, 1), cycles), two_sided(z(:, 2), cycles)], 100);
%! assert_same(f, single(8 * cycles), 4);
%! assert_same(pwelch(g, 20, [], 24, 8, 'twosided'), two_sided(x, cycles), 1e3);
%! for cycles = {(-11:12)' / 24, (-12:12)' / 25}
%!   [s, f] = spectrogram(g, w, 0, numel(cycles{1}), 8, 'centered', 'yaxis');
%!   assert_same(s, spectra(x, w, 0, cycles{1}), 1e3);
%!   assert_same(f, 8 * cycles{1}, 4);
%!   assert_same(pwelch(g, 20, [], numel(cycles{1}), 8, 'centered'), two_sided(x, cycles{1}), 1e3);
%! end

%!test  # at given frequencies
%! hertz = [0, 3.3, 17, 80];
%! [s, f] = spectrogram(g, w, 7, hertz, 100);
%! assert_same(s, spectra(x, w, 7, hertz / 100), 1e3);
%! assert_same(f, hertz');
%! expected = mean(density(x, w, 7, hertz / 100, 100), 2);
%! assert_same(pwelch(g, w, 7, hertz, 100), expected', 1e3);
%! assert_same(pwelch(gpuArray([x, 2 * x]), w, 7, hertz, 100), expected * [1, 4], 1e3);

%!error <does not plot> pwelch(g)
%!error <does not plot> spectrogram(g)
%!error <203 samples have no segments of 204> p = pwelch(g, 204)
%!error <no segments of 0> p = pwelch(gpuArray([]))
%!error <less than the 20 samples> p = pwelch(g, w, 20)
%!error <positive and finite> p = pwelch(g, w, 0, 32, -1)
%!error <no one-sided spectrum> p = pwelch(gpuArray(1i * x), 'onesided')
%!error <option 'ConfidenceLevel'> p = pwelch(g, 'ConfidenceLevel', 0.9)
%!error <option 'reassigned'> s = spectrogram(g, 'reassigned')
%!error <must be a vector> s = spectrogram(gpuArray([x, x]))
