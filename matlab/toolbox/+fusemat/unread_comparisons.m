function answer = unread_comparisons(action, ticket)
  % Keeps track of the results of == within arrayfun. Octave's switch compares an object with each
  % case, and takes the result for false without reading it. Nothing else shows that it was there.
  persistent is_unread
  switch action
    case 'make'
      is_unread(end + 1) = true;
      answer = numel(is_unread);
    case 'read'
      is_unread(ticket) = false;
    case 'take'
      answer = any(is_unread);
      is_unread = [];
  end
end
