function text = plain_text(text)
  % C++ or PTX in ASCII, which regexp and the driver need, with no comments but the same lines.
  text(double(text) > 127) = '_';
  [first, last] = regexp(text, '"[^"\n]*"|//[^\n]*|/\*.*?\*/');
  for i = find(text(first) == '/')
    comment = first(i):last(i);
    text(comment(text(comment) ~= char(10))) = ' ';
  end
end
