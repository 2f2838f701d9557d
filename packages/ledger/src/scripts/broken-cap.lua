-- Prepended to the scripts that admit or reopen a job. ALERTS and ALERTS_DUE name the keys of the budgets' events.
local function raise(alert, type)
  if redis.call("HSETNX", alert.key, alert.field .. type, 1) == 0 then return end
  local id = "msg_" .. redis.sha1hex(alert.key .. alert.field .. type):sub(1, 26)
  redis.call("HSET", ALERTS, id, cjson.encode({ type = type, at = redis.call("TIME")[1] * 1000, data = alert.data }))
  redis.call("ZADD", ALERTS_DUE, 0, id)
end

-- Gives the number, from 1, of the first cap with no room, if any. `raises` says which events the outcome is to raise:
-- none in a quote, and no refusal's for a group of jobs, each of which will be tried by itself.
local function brokenCap(capsJson, raises)
  local nearlySpent = {}
  for number, cap in ipairs(cjson.decode(capsJson)) do
    local used = 0
    for _, key in ipairs(cap.keys) do
      if cap.fields then
        for _, amount in ipairs(redis.call("HMGET", key, unpack(cap.fields))) do used = used + (amount or 0) end
      elseif cap.range then used = used + redis.call("ZLEXCOUNT", key, unpack(cap.range))
      else used = used + redis.call("ZCARD", key) end
    end
    if used > cap.room then
      if cap.alert and raises == "all" then raise(cap.alert, "budget.exceeded") end
      return number
    end
    if cap.alert and raises and used >= cap.alert.warnFrom then nearlySpent[#nearlySpent + 1] = cap.alert end
  end
  for _, alert in ipairs(nearlySpent) do raise(alert, "budget.warning") end
end
