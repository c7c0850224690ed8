function answer = isequal(a, varargin)
  % Whether all the arrays have the same size and values. It waits, and gives a host logical.
  if nargin < 2
    error('fusemat:arguments', 'isequal: not enough input arguments');
  end
  for i = 1:numel(varargin)
    b = varargin{i};
    answer = has_numbers(a) && has_numbers(b) && isequal(size(a), size(b)) && ...
             gather(all(reshape(a == b, [], 1)));
    if ~answer
      return
    end
  end
end

function answer = has_numbers(x)
  answer = isa(x, 'gpuArray') || isnumeric(x) || islogical(x) || ischar(x);
end
