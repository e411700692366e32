-- Prints where two Lua exports differ in value: compare.lua THEIRS OURS.
-- Theirs is from Tiled 1.8, so what later versions added is passed over.
local later = {
  version = true, tiledversion = true, class = true, tilerendersize = true, fillmode = true, wangsettype = true,
}

local function compare(theirs, ours, path)
  if type(theirs) == "table" and type(ours) == "table" then
    local keys = {}
    for key in pairs(theirs) do keys[key] = true end
    for key in pairs(ours) do keys[key] = true end
    for key in pairs(keys) do
      local is_later = later[key] or (key == "opacity" and ours.shape)
      if not is_later or path:find("properties") then compare(theirs[key], ours[key], path .. "." .. key) end
    end
  elseif type(theirs) == "number" and type(ours) == "number" then
    -- Tiled prints six significant digits of a fraction.
    local slack = math.type(ours) == "float" and 1e-5 * math.abs(ours) or 0
    if math.abs(theirs - ours) > slack then print(path, theirs, ours) end
  elseif theirs ~= ours then
    print(path, theirs, ours)
  end
end

compare(dofile(arg[1]), dofile(arg[2]), "")
