function [entry, function_name] = find_entry(ptx, name)
  % The entry that has this name, or whose C++ function has, or else that has it as a part.
  entries = regexp(ptx.plain, '\.entry\s+[\w$]+', 'match');
  entries = regexprep(entries, '^\.entry\s+', '');
  if ~isempty(name)
    chosen = strcmp(entries, name);
    if ~any(chosen)
      chosen = strcmp(cellfun(@unmangled, entries, 'UniformOutput', false), name);
    end
    if ~any(chosen)
      chosen = ~cellfun('isempty', strfind(entries, name));
    end
    entries = entries(chosen);
  end
  entry = fusemat.kernels.only_one(entries, ptx, name);
  function_name = unmangled(entry);
end

function name = unmangled(entry)
  % _Z5scalePf is scale, and _ZN3ops5scaleEPf is ops::scale: each part follows its length.
  parts = {};
  rest = regexprep(entry, '^_Z[NL]?', '');
  while strncmp(entry, '_Z', 2) && (isempty(parts) || entry(3) == 'N')
    digits = regexp(rest, '^\d+', 'match', 'once');
    last = numel(digits) + str2double(digits);
    if ~(last <= numel(rest))
      break
    end
    parts{end + 1} = rest(numel(digits) + 1:last);
    rest = rest(last + 1:end);
  end
  name = entry;
  if ~isempty(parts)
    name = strjoin(parts, '::');
  end
end
