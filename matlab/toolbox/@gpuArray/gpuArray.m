function r = gpuArray(x, form)
  % g = gpuArray(x) copies a numeric or logical array to the device.
  %
  % Operators and functions of g are queued there, fused into few kernels, and give gpuArrays.
  % gather(g) brings the values back. methods('gpuArray') lists the functions. They take the
  % arguments of the host's, but a real input never turns complex, nor a complex result real.
  if nargin == 2 && strcmp(form, 'handle')
    % This is an old-style class, since Octave takes any classdef object as false.
    r = class(struct('handle', x, 'owner', onCleanup(@() fusemat_gateway(x))), 'gpuArray');
  elseif nargin == 1
    r = fusemat_gateway('gpuArray', x);
  elseif nargin == 0
    r = fusemat_gateway('gpuArray', []);
  else
    error('fusemat:arguments', 'gpuArray: too many input arguments');
  end
end
