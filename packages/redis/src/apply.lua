-- Prepended to the scripts that write: runs a JSON list of commands.
local function apply(commandsJson)
  for _, command in ipairs(cjson.decode(commandsJson)) do redis.call(unpack(command)) end
end
