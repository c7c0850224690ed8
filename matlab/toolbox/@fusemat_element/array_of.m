function array = array_of(element)
  array = element.array;
  if ~isempty(element.ticket)
    fusemat.unread_comparisons('read', element.ticket);
  end
end
