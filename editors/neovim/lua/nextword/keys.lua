-- Insert-mode keys are overridden while a suggestion shows; the writer's own mappings hold at other times.
local M = {}

--- A later owner takes precedence for a key that both map.
local OWNERS = { "list", "ghost", "strip" }

---@type table<string, table<string, fun()>>
local actions_by_owner = {}
---@type { buf: integer, key: string, action: fun(), previous: table }[]
local overrides = {}
---@type fun()[] the callbacks of `feed`, whose keys run in reverse order of the calls
local callbacks = {}

local function get_keymap(key)
  return vim.fn.maparg(key, "i", false, true)
end

local function restore_keymap(override)
  -- A plugin that mapped the key in the meantime keeps it.
  if get_keymap(override.key).callback == override.action then
    vim.keymap.del("i", override.key, { buffer = override.buf })
    if override.previous.buffer == 1 then
      vim.fn.mapset(override.previous)
    end
  end
end

--- Replace the keymaps that `owner` has in the current buffer.
---@param owner "list"|"ghost"|"strip"
---@param actions? table<string, fun()> nil restores them all
function M.override_keymaps(owner, actions)
  if actions_by_owner[owner] == actions then
    return
  end
  actions_by_owner[owner] = actions
  -- Newest first, since one override may have replaced another.
  while #overrides > 0 do
    local override = table.remove(overrides)
    if vim.api.nvim_buf_is_valid(override.buf) then
      vim.api.nvim_buf_call(override.buf, function()
        restore_keymap(override)
      end)
    end
  end
  local buf = vim.api.nvim_get_current_buf()
  for _, name in ipairs(OWNERS) do
    for key, action in pairs(actions_by_owner[name] or {}) do
      table.insert(overrides, { buf = buf, key = key, action = action, previous = get_keymap(key) })
      vim.keymap.set("i", key, action, { buffer = buf, desc = "nextword, while a suggestion shows" })
    end
  end
end

--- Restore `owner`'s keymaps and let `key` do what it would have done, ahead of any keys typed since.
---@param owner "list"|"ghost"|"strip"
---@param key string
function M.forward_key(owner, key)
  M.override_keymaps(owner, nil)
  vim.api.nvim_feedkeys(vim.keycode(key), "mi", false)
end

--- Type `key_sequence` without mappings, ahead of any keys typed since, and then call `on_done`.
---@param key_sequence string in <> notation
---@param on_done? fun()
function M.feed(key_sequence, on_done)
  callbacks[#callbacks + 1] = on_done
  local call = on_done and "<Cmd>lua require('nextword.keys').run_callback()<CR>" or ""
  vim.api.nvim_feedkeys(vim.keycode(key_sequence .. call), "ni", false)
end

function M.run_callback()
  table.remove(callbacks)()
end

--- Define <Plug>(nextword-`name`), and map `key` to it where the server is attached, unless `key` is mapped.
---@param group integer
---@param key string|false
---@param name string
---@param action fun()
function M.map_when_attached(group, key, name, action)
  local plug = ("<Plug>(nextword-%s)"):format(name)
  vim.keymap.set("i", plug, action)
  require("nextword.client").call_on_attach(group, function(_, buf)
    if key and vim.fn.maparg(key, "i") == "" then
      vim.keymap.set("i", key, plug, { buffer = buf })
    end
  end)
end

return M
