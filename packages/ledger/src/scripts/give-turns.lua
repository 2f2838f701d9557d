-- Prepended to the scripts that number calls. For each need, gives a tenant `count` turns in a lane, after those that it
-- has and after the last that a worker took. Returns the first turn of each.
local function giveTurns(needsJson)
  local firsts = {}
  for at, need in ipairs(cjson.decode(needsJson)) do
    local scores = redis.call("ZMSCORE", need.key, "", need.tenant)
    local last = math.max(tonumber(scores[1]) or 0, tonumber(scores[2]) or 0)
    redis.call("ZADD", need.key, last + need.count, need.tenant)
    firsts[at] = last + 1
  end
  return firsts
end
