-- Prepended to the scripts that write: runs a JSON list of commands.
-- HADD is our own: it adds a row of whole numbers, with spaces between, to the row in a hash's field.
local function addRow(_, key, field, row)
  local old, sums = string.gmatch(redis.call("HGET", key, field) or "", "%S+"), {}
  for number in string.gmatch(row, "%S+") do sums[#sums + 1] = string.format("%.0f", number + (old() or 0)) end
  redis.call("HSET", key, field, table.concat(sums, " "))
end

local function apply(commandsJson)
  for _, command in ipairs(cjson.decode(commandsJson)) do
    if command[1] == "HADD" then addRow(unpack(command)) else redis.call(unpack(command)) end
  end
end
