function [power, hits] = radar_detect(echoes, matched, window, setup)
  % The power in each range, Doppler bin and channel, and where it stands out in range.
  %
  % The echoes are samples by pulses by channels, the matched filter is a column, and the window is
  % a row. As gpuArrays they take four kernels: the filter's spectrum; padding, FFT, product and
  % inverse; the canceller, the window, padding, FFT and power; and the comparison.
  ranges = ifft(fft(echoes, setup.range_points) .* fft(matched, setup.range_points));
  moving = convn(ranges(setup.whole_echoes, :, :), [1, -2, 1], 'valid');
  power = abs(fft(moving .* window, setup.doppler_points, 2)) .^ 2;
  hits = convn(power, setup.contrast, 'valid') > 0;
end
