function varargout = arrayfun(f, varargin)
  % [r, ...] = arrayfun(f, a, ...) applies f to each element of the arrays, which are expanded.
  % f is called once, on stand-ins, so it must not branch on them or draw random numbers.
  if ischar(f), f = str2func(f); end
  data = without_options(varargin);
  elements = data;
  for i = 1:numel(data)
    if isobject(data{i}) || ~isscalar(data{i})
      if ischar(data{i}), data{i} = double(data{i}); end
      data{i} = gpuArray(data{i});
      elements{i} = fusemat_element(data{i});
    end
  end

  before = generator_states();
  [~] = fusemat.unread_comparisons('take');  % those of a call that failed
  [varargout{1:max(nargout, 1)}] = f(elements{:});
  if any(generator_states() ~= before)
    error('fusemat:arrayfun', 'arrayfun: the function must not draw random numbers; pass them in');
  end

  for i = 1:numel(varargout)
    result = varargout{i};
    if cellfun('isclass', varargout(i), 'fusemat_element')
      result = array_of(result);
    elseif ~isscalar(result)
      error('fusemat:arrayfun', 'arrayfun: result %d has size %s, but must be a scalar', i, ...
            mat2str(size(result)));
    end
    varargout{i} = fusemat_gateway('arrayfun', result, data{:});
  end
  if fusemat.unread_comparisons('take')
    error('fusemat:arrayfun', ['arrayfun: the function must not branch on its data with switch, ', ...
                               'nor leave a result of == unused']);
  end
end

function data = without_options(data)
  while numel(data) > 2 && ischar(data{end - 1}) && ~isempty(regexpi(data{end - 1}, '^(Uni|Err)'))
    if ~strncmpi(data{end - 1}, 'Uni', 3) || ~data{end}
      error('fusemat:argument', 'arrayfun: the option ''%s'' is not supported', data{end - 1});
    end
    data(end - 1:end) = [];
  end
end

% One call would draw one number for all the elements.
function states = generator_states()
  states = [rand('state'); randn('state')];
end
