function varargout = behind_wrapper(name, varargin)
  % As `builtin`, for a function that the host has as a file, which that cannot find.
  persistent found
  if ~isfield(found, name)
    fusemat_wrappers('off');
    found.(name) = str2func(name);
    fusemat_wrappers('on');
  end
  host = found.(name);
  [varargout{1:nargout}] = host(varargin{:});
end
