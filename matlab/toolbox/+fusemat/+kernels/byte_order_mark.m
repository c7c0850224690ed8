function mark = byte_order_mark()
  % What some editors put at the start of a UTF-8 file.
  mark = char([239, 187, 191]);
end
