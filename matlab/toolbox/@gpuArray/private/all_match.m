function answer = all_match(name, matches, a, varargin)
  % What isequal and isequaln share. `matches` compares the elements of two arrays.
  if isempty(varargin)
    error('fusemat:arguments', '%s: not enough input arguments', name);
  end
  for i = 1:numel(varargin)
    b = varargin{i};
    if ~has_numbers(a) || ~has_numbers(b) || ~isequal(size(a), size(b))
      answer = false;
    elseif issparse(a) || issparse(b)
      answer = feval(name, gather(a), gather(b));  % the device does not compare sparse matrices
    else
      answer = gather(all(reshape(matches(a, b), [], 1)));
    end
    if ~answer
      return
    end
  end
end

function answer = has_numbers(x)
  answer = isnumeric(x) || islogical(x) || ischar(x);
end
