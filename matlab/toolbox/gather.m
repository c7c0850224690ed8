function varargout = gather(varargin)
  % [a, b, ...] = gather(a, b, ...) copies gpuArrays to the host, and passes on anything else.
  varargout = varargin;
  for i = find(cellfun('isclass', varargin, 'gpuArray'))
    varargout{i} = fusemat_gateway('gather', varargin{i});
    if ~isreal(varargin{i})
      varargout{i} = complex(varargout{i});  % Octave drops imaginary parts that are all 0
    end
  end
end
