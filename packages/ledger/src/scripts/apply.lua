-- Prepended to the scripts that write: runs the commands in ARGV from position `at`, each led by its length.
local function apply(at)
  while at <= #ARGV do
    local length = tonumber(ARGV[at])
    redis.call(unpack(ARGV, at + 1, at + length))
    at = at + length + 1
  end
end
