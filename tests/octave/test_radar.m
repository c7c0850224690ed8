% The radar example finds its targets, in four kernels.

%!function results = detect(varargin)
%!  [results{1:2}] = radar_detect(varargin{:});
%!endfunction

%!test
%! addpath(fullfile(fileparts(which('run_tests')), '..', '..', '..', 'examples', 'octave'));
%! channels = 3;
%! printed = evalc('radar');
%! assert(numel(strfind(printed, 'target at Doppler bin')), 5);
%! assert(kernels_of(@() detect(on_device{:})), 4);
