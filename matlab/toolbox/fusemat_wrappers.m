function fusemat_wrappers(state)
  % "fusemat_wrappers on" lets zeros(3, 'gpuArray') and its like make arrays on the device.
  %
  % It shadows zeros, ones, eye, true, false, NaN, Inf, rand, randn, randi and randperm, which slows
  % every call of them a little. "fusemat_wrappers off" undoes it. The form zeros(3, 'like', g)
  % needs no wrappers.
  folder = fullfile(fileparts(mfilename('fullpath')), 'private', 'wrappers');
  if nargin == 0 || strcmp(state, 'on')
    warnings = [warning('off', 'Octave:shadowed-function'), ...
                warning('off', 'MATLAB:dispatcher:nameConflict')];
    addpath(folder);
    warning(warnings);
  elseif ~strcmp(state, 'off')
    error('fusemat:argument', 'fusemat_wrappers: the state must be ''on'' or ''off''');
  elseif any(strcmp(strsplit(path(), pathsep()), folder))
    rmpath(folder);
  end
end

% PKG_DEL: fusemat_wrappers off
