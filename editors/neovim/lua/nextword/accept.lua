-- Writing an accepted suggestion, resolving the pending space after it, and taking it back.
-- Text is typed, not pasted, so that undo, the . command and 'textwidth' treat it as the writer's.
local cursor = require("nextword.cursor")
local keys = require("nextword.keys")

local M = {}

---@alias nextword.Spacing table<string, string> for a typed character, the text that replaces the space

---@class nextword.Accept
---@field prefix string the typed letters that `text` replaced
---@field text string
---@field suffix? string the letters after the cursor that it replaced
---@field on_backspace? fun() set while Backspace would undo a pick
---@field previous_spacing? nextword.Spacing set if a space was pending before it
---@field state? nextword.CursorState the cursor state after it

local UNDO_BREAK = "<C-g>u"

local function to_key_set(names)
  local set = {}
  for name in names:gmatch("%S+") do
    set[vim.keycode(name)] = true
  end
  return set
end

local BACKSPACE_KEYS = to_key_set("<BS> <C-h>")
local ENTER_KEYS = to_key_set("<CR> <NL> <kEnter>")
local LEAVING_KEYS = to_key_set("<Esc> <C-o> <C-Bslash>")
-- Mappings of Enter often start with CTRL-G u or CTRL-]. CTRL-C would discard the keys that are fed.
local IGNORED_KEYS = to_key_set("<C-g> <C-]> <C-c>")
local SPECIAL_KEY_BYTE = 0x80

---@type { state: nextword.CursorState, spacing: nextword.Spacing }?
local pending_space
---@type nextword.Accept?
local last_accept
---@type nextword.Spacing? for an accept of ghost text or of a list row
local requested_spacing
local previous_key

---@param spacing? nextword.Spacing
local function set_pending_space(spacing)
  pending_space = spacing and { state = cursor.get_state(), spacing = spacing }
end

local function escape_keys(text)
  return (text:gsub("<", "<lt>"))
end

--- The keys that replace `old_text`, which ends at the cursor, with `new_text`.
local function build_replacement_keys(old_text, new_text)
  if vim.startswith(new_text, old_text) then
    return escape_keys(new_text:sub(#old_text + 1))
  end
  return ("<BS>"):rep(vim.fn.strchars(old_text, not vim.o.delcombine)) .. escape_keys(new_text)
end

--- Replace `length` bytes at `column` of the cursor line.
local function replace_bytes(state, column, length, text)
  vim.api.nvim_buf_set_text(state.buf, state.row, column, state.row, column + length, { text })
end

--- Forget a pending space that the cursor has left, and delete it unless its line was edited.
local function discard_pending_space()
  local state = pending_space and pending_space.state
  pending_space = nil
  if state and vim.api.nvim_buf_is_loaded(state.buf) and vim.bo[state.buf].modifiable then
    local line = vim.api.nvim_buf_get_lines(state.buf, state.row, state.row + 1, false)[1]
    if line == state.before .. state.after then
      vim.api.nvim_buf_call(state.buf, function()
        pcall(vim.cmd.undojoin) -- It fails after an undo.
        replace_bytes(state, #state.before - 1, 1, "")
      end)
    end
  end
end

local function check_cursor()
  if pending_space and not cursor.is_at(pending_space.state) then
    discard_pending_space()
  end
  if last_accept and not cursor.is_at(last_accept.state) then
    last_accept = nil
  end
end

--- Record an accept whose text is before the cursor, so that it can be taken back.
---@param accept nextword.Accept
function M.record(accept)
  accept.state, last_accept = cursor.get_state(), accept
end

--- Type `accept.text` over `accept.prefix`. With `spacing`, it ends in a pending space and is one undo step.
---@param accept nextword.Accept
---@param spacing? nextword.Spacing
---@param on_done? fun() called after the text is written
function M.write(accept, spacing, on_done)
  check_cursor()
  accept.previous_spacing = pending_space and pending_space.spacing
  pending_space, last_accept = nil, nil
  keys.feed((spacing and UNDO_BREAK or "") .. build_replacement_keys(accept.prefix, accept.text), function()
    M.record(accept)
    set_pending_space(spacing)
    if on_done then
      on_done()
    end
  end)
end

--- Append a pending space to the accept that has just been recorded, if the option asks for one.
function M.append_space()
  local accept = last_accept
  if accept and requested_spacing and not vim.endswith(accept.text, " ") then
    keys.feed(" ", function()
      accept.text = accept.text .. " "
      M.record(accept)
      set_pending_space(requested_spacing)
    end)
  end
end

--- Fetch the spacing for `append_space`. Call it before each request for ghost text or a list.
function M.request_spacing()
  if M.appends_space then
    cursor.send_request("nextword/strip", { rowLimit = 0 }, function(result)
      requested_spacing = result and result.spacing
    end)
  end
end

--- Restore the letters that the last accept replaced, if the cursor and its line are as it left them.
---@param on_done? fun()
function M.take_back(on_done)
  check_cursor()
  local accept = last_accept
  if not accept then
    return
  end
  pending_space, last_accept = nil, nil
  local state, key_sequence = accept.state, build_replacement_keys(accept.text, accept.prefix)
  if not vim.endswith(state.before, accept.text) then
    -- 'textwidth' broke a phrase, and may have inserted indentation or a comment leader.
    local pattern = vim.fn.escape(accept.text, "\\"):gsub(" ", [[\_W\+]])
    local row, column = unpack(vim.fn.searchpos([[\V]] .. pattern .. [[\%#]], "bnW"))
    if row == 0 then
      return
    end
    vim.api.nvim_buf_set_text(state.buf, row - 1, column - 1, state.row, #state.before, {})
    key_sequence = escape_keys(accept.prefix)
  end
  keys.feed(key_sequence, function()
    if accept.suffix then
      local position, now = vim.api.nvim_win_get_cursor(0), cursor.get_state()
      replace_bytes(now, #now.before, 0, accept.suffix)
      vim.api.nvim_win_set_cursor(0, position)
    end
    set_pending_space(accept.previous_spacing)
    if on_done then
      on_done()
    end
  end)
end

--- Run `edit`, which changes text before the cursor, and keep a pending space pending.
---@param edit fun()
function M.preserve_space(edit)
  check_cursor()
  local spacing = pending_space and pending_space.spacing
  edit()
  set_pending_space(spacing)
end

--- Sees each key after mappings, so that it works with any of the writer's. Returning "" discards the key.
---@param key string
local function handle_key(key)
  local is_argument = previous_key == vim.keycode("<C-g>")
  previous_key = key
  check_cursor()
  local on_backspace = last_accept and last_accept.on_backspace
  if on_backspace and BACKSPACE_KEYS[key] then
    M.take_back(on_backspace)
    return ""
  end
  local is_special = key:byte() == SPECIAL_KEY_BYTE and not ENTER_KEYS[key]
  if not pending_space or is_argument or is_special or IGNORED_KEYS[key] then
    return
  end
  local spacing, replacement = pending_space.spacing, pending_space.spacing[key]
  pending_space = nil
  M.disarm_backspace()
  if replacement then
    keys.feed("<BS>" .. UNDO_BREAK .. replacement, function()
      set_pending_space(vim.endswith(replacement, " ") and spacing or nil)
    end)
  elseif key == " " then
    keys.feed(UNDO_BREAK)
  else
    local removal = (ENTER_KEYS[key] or LEAVING_KEYS[key]) and "<BS>" or ""
    keys.feed(removal .. (LEAVING_KEYS[key] and "" or UNDO_BREAK) .. vim.fn.keytrans(key))
  end
  return ""
end

--- Make Backspace ordinary, since another key has followed the pick.
function M.disarm_backspace()
  if last_accept then
    last_accept.on_backspace = nil
  end
end

---@param group integer
---@param options nextword.Options
function M.setup(group, options)
  M.appends_space, requested_spacing = options.space_after_accept, nil
  keys.map_when_attached(group, options.keys.take_back, "take-back", M.take_back)
  vim.on_key(handle_key, vim.api.nvim_create_namespace("nextword.accept"))
  vim.api.nvim_create_autocmd("CursorMovedI", { group = group, callback = check_cursor })
  -- Not InsertLeave, which CTRL-C skips.
  vim.api.nvim_create_autocmd({ "ModeChanged", "BufLeave", "BufWritePre" }, {
    group = group,
    callback = function(event)
      if event.event ~= "ModeChanged" or not vim.startswith(vim.v.event.new_mode, "i") then
        last_accept = nil
        discard_pending_space()
      end
    end,
  })
end

return M
