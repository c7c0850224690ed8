function varargout = on_elements(name, varargin)
  % Calls a function for each element, by way of one that does the same to whole arrays.
  whole = elementwise_form(name, numel(varargin));
  takes_text = any(strcmp(name, {'cast', 'idivide', 'round'}));
  is_element = cellfun('isclass', varargin, 'fusemat_element');
  for i = 1:numel(varargin)
    if is_element(i)
      varargin{i} = array_of(varargin{i});
    elseif ~isscalar(varargin{i}) && ~(takes_text && ischar(varargin{i}))
      error('fusemat:arrayfun', 'arrayfun: %s has an array of size %s where a scalar must be', ...
            name, mat2str(size(varargin{i})));
    end
  end
  [varargout{1:nargout}] = feval(whole, varargin{:});
  for i = find(cellfun('isclass', varargout, 'gpuArray'))
    varargout{i} = fusemat_element(varargout{i}, strcmp(name, 'eq'));
  end
end

function name = elementwise_form(name, count)
  switch name
    case {'mtimes', 'mrdivide', 'mldivide', 'mpower'}
      name = name(2:end);
    case 'transpose'
      name = @(x) x;
    case 'ctranspose'
      name = 'conj';
    case {'any', 'all'}
      name = @(x, varargin) x ~= 0;
    case 'class'
      name = 'underlyingType';
    case {'min', 'max'}
      if count ~= 2
        error('fusemat:arrayfun', 'arrayfun: %s must have two arguments', name);
      end
    case {'horzcat', 'vertcat', 'cat', 'colon', 'subsasgn', 'subsindex', 'isequal', 'isequaln'}
      error('fusemat:arrayfun', 'arrayfun: %s is not an element-wise function', name);
  end
end
