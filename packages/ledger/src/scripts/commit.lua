-- Applies changes to jobs, each by itself, unless someone else has changed that job since it was read, or a cap has no room.
--   ARGV     five for each change: the job's key, the version that was read, the new version, caps, its commands
--   Replies  for each, "committed" (also when run twice), "stale", or the number of a broken cap
local function commit(key, readVersion, newVersion, caps, commands)
  local version = redis.call("HGET", key, "version")
  if version == newVersion then return "committed" end
  if version ~= readVersion then return "stale" end
  local broken = caps ~= "[]" and brokenCap(caps, "all")
  if broken then return broken end
  apply(commands)
  return "committed"
end

local replies = {}
for at = 1, #ARGV, 5 do replies[#replies + 1] = commit(unpack(ARGV, at, at + 4)) end
return replies
