function [echoes, matched, window, setup] = radar_simulate(channels)
  % The arguments of radar_detect, on the host. Each channel records the echoes of a train of
  % chirps: noise, strong clutter that stands still, and a few targets weaker than the noise.
  PULSES = 128;
  SAMPLES = 9000;
  TAPS = 1000;
  NEIGHBOURS = 4;  % on each side
  THRESHOLD = 1.5;  % times the neighbours' sum
  TARGET_AMPLITUDE = 0.25;  % beside noise of 1
  CLUTTER_AMPLITUDE = 30;

  setup.range_points = 16384;
  setup.doppler_points = 256;
  setup.whole_echoes = TAPS:SAMPLES;
  setup.tested = 1 + NEIGHBOURS:numel(setup.whole_echoes) - NEIGHBOURS;
  training = -THRESHOLD * ones(NEIGHBOURS, 1);
  setup.contrast = [training; 1; training];  % a cell less its threshold
  % Doppler bins and ranges, counted from 0
  setup.targets = [64, 900; 100, 3100; 128, 4000; 170, 4010; 200, 7200];

  randn('state', 0);
  noise = @(dims) complex(randn(dims, 'single'), randn(dims, 'single')) / sqrt(2);
  sweep = exp(1i * pi * ((0:TAPS - 1)' - TAPS / 2) .^ 2 / TAPS);
  scene = repmat(CLUTTER_AMPLITUDE * noise([SAMPLES, 1]), 1, PULSES);
  for target = setup.targets'
    turns = exp(2i * pi * target(1) / setup.doppler_points * (0:PULSES - 1));
    lit = target(2) + (1:TAPS);
    scene(lit, :) = scene(lit, :) + TARGET_AMPLITUDE * sweep * turns;
  end
  echoes = scene + noise([SAMPLES, PULSES, channels]);
  matched = single(conj(flipud(sweep)));
  window = single(sin(linspace(0, pi, PULSES - 2)) .^ 2);
end
