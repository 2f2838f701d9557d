-- Prepended to the scripts that admit or reopen a job: the number, from 1, of the first cap with no room, if any.
local function brokenCap(capsJson)
  for number, cap in ipairs(cjson.decode(capsJson)) do
    local used = 0
    for _, key in ipairs(cap.keys) do
      if cap.field then used = used + (redis.call("HGET", key, cap.field) or 0)
      elseif cap.range then used = used + redis.call("ZLEXCOUNT", key, unpack(cap.range))
      else used = used + redis.call("ZCARD", key) end
    end
    if used > cap.room then return number end
  end
end
