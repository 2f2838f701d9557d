-- Prepended to the scripts that admit or reopen a job: the number, from 1, of the first cap with no room, if any.
local function brokenCap(capsJson)
  for number, cap in ipairs(cjson.decode(capsJson)) do
    local used = 0
    for _, key in ipairs(cap.keys) do
      used = used + (cap.field and (redis.call("HGET", key, cap.field) or 0) or redis.call("ZCARD", key))
    end
    if used > cap.room then return number end
  end
end
