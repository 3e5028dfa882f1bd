-- Numbered mode: a strip of words at the cursor, each written by one key.
local accept = require("nextword.accept")
local cursor = require("nextword.cursor")
local keys = require("nextword.keys")
local view = require("nextword.strip_view")

local M = {}

local LETTERS = [=[^\%(\d\@!\k\|['’]\)*$]=]

---@type { state: nextword.CursorState, start: integer, rows: table[], spacing: nextword.Spacing }?
local visible
---@type nextword.CursorState? where the strip was hidden for one word
local dismissed
---@type nextword.CursorState? the cursor state after the last edit in Insert mode
local last_edit
---@type string[]
local pick_keys = {}
---@type table<string, fun()>
local actions = {}

--- Whether only letters were typed since `visible` was requested. Keys can outrun events, so this reads the buffer.
local function is_valid()
  local typed = visible and vim.fn.pumvisible() == 0 and cursor.get_text_since(visible.state)
  return typed and vim.fn.match(typed, LETTERS) == 0
end

local function hide_strip()
  visible = nil
  view.hide()
  keys.override_keymaps("strip", nil)
end

local function dismiss_strip()
  hide_strip()
  accept.disarm_backspace()
  dismissed = cursor.get_state()
end

local function is_dismissed()
  local state = cursor.get_state()
  local word_start = state.before:find("%S+$")
  local is_same_word = dismissed
    and dismissed.buf == state.buf
    and dismissed.row == state.row
    and word_start == dismissed.before:find("%S*$")
  return is_same_word or cursor.is_at(dismissed)
end

local function show_result(result, state, encoding)
  -- A repeated request must not change rows that the writer may be about to pick.
  if is_dismissed() or (visible and cursor.is_at(visible.state)) then
    return
  elseif not result or #result.rows == 0 or vim.fn.pumvisible() == 1 then
    return hide_strip()
  end
  local start = vim.str_byteindex(state.before, encoding, result.range.start.character, false)
  local rows = vim.list_slice(result.rows, 1, view.show(result.rows, pick_keys, state.before:sub(start + 1)))
  visible = { state = state, start = start, rows = rows, spacing = result.spacing }
  keys.override_keymaps("strip", #rows > 0 and actions or nil)
end

--- Request the strip if the cursor is where the last edit ended.
function M.request_strip()
  if M.is_enabled and cursor.is_at(last_edit) and not is_dismissed() then
    cursor.send_request("nextword/strip", { rowLimit = #pick_keys }, show_result)
  end
end

local function pick_row(index, key)
  local strip = is_valid() and visible
  local row = strip and strip.rows[index]
  hide_strip()
  -- Accepting types the text, where a control character would be a command.
  if not row or row.newText:find("[%z\1-\31\127]") then
    return keys.forward_key("strip", key)
  end
  accept.write({
    prefix = cursor.get_state().before:sub(strip.start + 1),
    text = row.newText,
    on_backspace = function()
      dismiss_strip()
      keys.feed(vim.fn.strchars(key) == 1 and vim.fn.keytrans(key) or "")
    end,
  }, strip.spacing)
end

---@param group integer
---@param options nextword.Options
function M.setup(group, options)
  hide_strip()
  M.is_enabled, pick_keys, actions = options.numbered, options.keys.pick or {}, {}
  if not M.is_enabled then
    return
  end
  view.setup(options.announce)
  for index, key in ipairs(pick_keys) do
    actions[key] = function()
      pick_row(index, key)
    end
    if key:find("^%d$") then
      actions[("<k%s>"):format(key)] = actions[key]
    end
  end
  local hide_key = options.keys.hide_strip
  if hide_key then
    actions[hide_key] = function()
      if not is_valid() then
        return keys.forward_key("strip", hide_key)
      end
      dismiss_strip()
    end
  end

  local function add_autocmd(events, callback)
    vim.api.nvim_create_autocmd(events, { group = group, callback = callback })
  end
  add_autocmd({ "TextChangedI", "CursorMovedI", "CompleteChanged" }, function(event)
    if not is_valid() or event.event == "CompleteChanged" then
      hide_strip()
    end
    dismissed = is_dismissed() and dismissed or nil
    if event.event == "TextChangedI" then
      last_edit = cursor.get_state()
      M.request_strip()
    end
  end)
  add_autocmd("LspAttach", M.request_strip)
  add_autocmd({ "ModeChanged", "BufLeave", "WinLeave", "LspDetach" }, function(event)
    if event.event ~= "ModeChanged" or not vim.startswith(vim.v.event.new_mode, "i") then
      hide_strip()
      dismissed, last_edit = nil, nil
    end
  end)
end

return M
