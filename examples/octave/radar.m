% Finds moving targets in the echoes of a pulse-Doppler radar. The same plain array code, which is
% radar_detect.m, runs on host arrays and on gpuArrays.
%
%   octave --path examples/octave --eval "pkg load fusemat; radar"
%
% Set `channels` first for other than 16. With fewer than 3, noise alone is confirmed as targets.
if ~exist('channels', 'var')
  channels = 16;
end
[echoes, matched, window, setup] = radar_simulate(channels);
on_device = {gpuArray(echoes), gpuArray(matched), gpuArray(window), setup};
[powers, hits] = radar_detect(on_device{:});

began = tic;
expected = radar_detect(echoes, matched, window, setup);
host_seconds = toc(began);
distance = norm(gather(powers(:)) - expected(:)) / norm(expected(:));
if ~(distance < 1e-4)
  error('the map is %.1e from the host''s', distance);
end

% A target is a cell that every channel detects, in the strongest Doppler bin of its range.
total = sum(powers(setup.tested, :, :), 3);
[cells, bins] = find(gather(all(hits, 3) & total == max(total, [], 2)));
targets = sortrows([bins, setup.tested(cells)'] - 1);
device = gpuDevice();
fprintf('Device: %s; %d samples by %d pulses by %d channels\n', device.Name, size(echoes, 1:3));
fprintf('target at Doppler bin %d, range %d\n', targets');
if ~isequal(targets, setup.targets)
  error('the planted targets are at %s', mat2str(setup.targets));
end

device_seconds = gputimeit(@() radar_detect(on_device{:}), 2);
fprintf('host arrays: %9.3f ms\ngpuArrays:   %9.3f ms\n', 1e3 * [host_seconds, device_seconds]);
