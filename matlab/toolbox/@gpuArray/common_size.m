function [differ, varargout] = common_size(varargin)
  % [differ, a, b, ...] = common_size(a, b, ...) repeats the scalars to the size of the other arrays,
  % unless the sizes of those differ.
  varargout = varargin;
  is_scalar = cellfun(@isscalar, varargin);
  arrays = varargin(~is_scalar);
  differ = double(numel(arrays) > 1 && ~size_equal(arrays{:}));
  if ~differ && ~isempty(arrays)
    for i = find(is_scalar)
      varargout{i} = repmat(varargin{i}, size(arrays{1}));
    end
  end
end
