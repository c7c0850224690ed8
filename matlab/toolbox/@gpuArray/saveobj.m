function saved = saveobj(a)
  % A file holds the values, so that it loads in any process and on any device.
  saved = struct('version', 1, 'values', gather(a));
end
